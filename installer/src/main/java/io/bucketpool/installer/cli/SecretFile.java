package io.bucketpool.installer.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary file that only its owner can read. Passwords reach a tool this way, never as arguments. */
public record SecretFile(Path path) implements AutoCloseable {

    public static SecretFile of(String text, String suffix) throws IOException {
        Path path = Files.createTempFile("bucketpool", suffix);
        // For Ctrl-C.
        path.toFile().deleteOnExit();
        return new SecretFile(Files.writeString(path, text));
    }

    @Override
    public void close() throws IOException {
        Files.delete(path);
    }
}
