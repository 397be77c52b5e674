package io.bucketpool.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Something that a test needs of the machine. Without it the test is skipped, or fails when CI=true. */
public final class Prerequisite {
    private static final Set<String> SAID = ConcurrentHashMap.newKeySet();

    private Prerequisite() {}

    static Path file(Path file, String whenMissing) {
        return Files.exists(file) ? file : missing(whenMissing);
    }

    /** The first candidate that is a program. */
    public static Path program(List<Path> candidates, String whenMissing) {
        return candidates.stream().filter(Files::isExecutable).findFirst().orElseGet(() -> missing(whenMissing));
    }

    /** The program of this name on the path, or in the folder that Debian keeps off a user's path. */
    public static Path onThePath(String name, String whenMissing) {
        return program(
                Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                        .map(folder -> Path.of(folder, name))
                        .toList(),
                whenMissing);
    }

    /** Never returns. */
    public static <T> T missing(String what) {
        if ("true".equals(System.getenv("CI"))) {
            throw new IllegalStateException(what);
        }
        // Maven reports nothing of a class that is given up before its first test.
        if (SAID.add(what)) {
            System.err.println("Tests are skipped: " + what);
        }
        return abort(what);
    }
}
