package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.jdbc.internal.credentials.Credentials;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Who the settings say that the pool connects as, with at most one way to the password.
 *
 * @param supplier the name of a class, or a {@link Supplier}
 */
public record Login(
        @Nullable String user,
        @Nullable String password,
        @Nullable Path file,
        @Nullable String reference,
        @Nullable Object supplier) {

    public Login {
        List<String> ways = ways(password, file, reference, supplier);
        if (ways.size() > 1) {
            throw new IllegalArgumentException(String.join(" and ", ways) + " are refused together: give one of "
                    + (ways.size() == 2 ? "the two" : "them"));
        }
    }

    boolean hasPassword() {
        return !ways(password, file, reference, supplier).isEmpty();
    }

    public Credentials credentials(ApplicationServer server, Function<String, Supplier<?>> supplierOfClass) {
        Callable<String> store = null;
        if (file != null) {
            store = Credentials.inFile(file);
        } else if (reference != null) {
            store = server.credential(reference);
        } else if (supplier != null) {
            store = Credentials.from(
                    supplier instanceof Supplier<?> given ? given : supplierOfClass.apply((String) supplier));
        }
        return new Credentials(user, password, store, false);
    }

    @Override
    public String toString() {
        return "user " + user;
    }

    private static List<String> ways(@Nullable Object... given) {
        List<String> names = List.of("password", "passwordFile", "credentialReference", "passwordSupplier");
        return IntStream.range(0, given.length)
                .filter(i -> given[i] != null)
                .mapToObj(names::get)
                .toList();
    }
}
