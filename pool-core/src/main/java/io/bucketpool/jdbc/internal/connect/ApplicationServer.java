package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.internal.text.Refusal;
import java.nio.file.Path;
import java.util.Optional;
import java.util.concurrent.Callable;

/** What a pool can ask of the server that it runs in. The defaults are for a pool without one. */
public interface ApplicationServer {
    ApplicationServer NO_SERVER = new ApplicationServer() {};

    /** Where the server keeps what must outlast a restart. */
    default Optional<Path> dataFolder() {
        return Optional.empty();
    }

    /** Who is making the present call to an MBean, where the server does not tell that in the JDK's way. */
    default Optional<String> managementUser() {
        return Optional.empty();
    }

    /** The classes of a {@code driverModule}. */
    default ClassLoader module(String name) {
        throw Refusal.of("driverModule", name, "only WildFly has modules; put the driver on the class path");
    }

    /** Reads the password that a {@code credentialReference} names, afresh at each call. */
    default Callable<String> credential(String reference) {
        throw Refusal.of("credentialReference", reference, "only WildFly has credential stores");
    }
}
