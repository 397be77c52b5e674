package io.bucketpool.jdbc.internal.credentials;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who the pool connects as. At most one of the password and its store is given.
 *
 * @param store asked for the password at each connect
 * @param rotated whether these also replace any that the URL holds, which drivers would prefer
 */
public record Credentials(
        @Nullable String user,
        @Nullable String password,
        @Nullable Callable<String> store,
        boolean rotated) {

    /** A file loses the byte order mark and the line breaks that editors add. */
    public static Callable<String> inFile(Path file) {
        return () -> {
            try {
                return Files.readString(file).replaceAll("\\A\uFEFF|[\r\n]+\\z", "");
            } catch (IOException e) {
                throw new IOException("passwordFile " + file + " cannot be read as UTF-8 text: " + e, e);
            }
        };
    }

    public static Callable<String> from(Supplier<?> supplier) {
        return () -> {
            Object supplied;
            try {
                supplied = supplier.get();
            } catch (RuntimeException e) {
                throw new IllegalStateException("passwordSupplier failed: " + e, e);
            }
            if (supplied instanceof String password) {
                return password;
            }
            throw new IllegalStateException("passwordSupplier must give a String, and gave "
                    + (supplied == null ? "null" : "a " + supplied.getClass().getName()));
        };
    }

    /** These, with the password that the store has now in place of the store. */
    public Credentials asOfNow() throws SQLException {
        return new Credentials(user, readPassword(), null, rotated);
    }

    private @Nullable String readPassword() throws SQLException {
        try {
            return store == null ? password : store.call();
        } catch (Exception e) {
            throw new LoginNotTried(e.getMessage(), "28000", e);
        }
    }

    public boolean matches(@Nullable String otherUser, @Nullable String otherPassword) throws SQLException {
        boolean samePassword = MessageDigest.isEqual(bytes(readPassword()), bytes(otherPassword));
        return samePassword && Objects.toString(user, "").equals(Objects.toString(otherUser, ""));
    }

    @Override
    public String toString() {
        return "user " + user;
    }

    private static byte[] bytes(@Nullable String text) {
        return Objects.toString(text, "").getBytes(UTF_8);
    }
}
