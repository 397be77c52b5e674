package io.bucketpool.console.cli;

import io.bucketpool.console.remote.Failure;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds a password in a file, the environment or a prompt, in that order. An argument would show in {@code ps}. */
record Passwords(Map<String, String> environment) {

    @SuppressWarnings("SystemConsoleNull") // Without a terminal it is null on Java 17 to 21, and again from 25.
    String read(String whose, @Nullable Path file, String fileOption, String variable) {
        if (file != null) {
            return firstLine(file);
        }
        String set = environment.get(variable);
        if (set != null) {
            return set;
        }
        Console terminal = System.console();
        char[] typed = terminal == null ? null : terminal.readPassword("Password for %s: ", whose);
        if (typed == null) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    "No password for " + whose + ": give " + fileOption + ", set " + variable + " or use a terminal.");
        }
        return new String(typed);
    }

    private static String firstLine(Path file) {
        try {
            return Files.readString(file).lines().findFirst().orElse("").replaceFirst("^\\uFEFF", "");
        } catch (IOException e) {
            throw new Failure(
                    Failure.Kind.REFUSED,
                    "Cannot read " + file + " as UTF-8 text: " + e.getClass().getSimpleName(),
                    e);
        }
    }
}
