package io.bucketpool.testing;

import static org.assertj.core.api.Assertions.contentOf;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Finds Java 25, for what needs virtual threads whatever Java the build uses. */
public final class Java25 {
    private Java25() {}

    public static Path program() throws IOException {
        List<Path> homes = new ArrayList<>();
        Stream.of(System.getenv("JAVA25_HOME"), System.getProperty("java.home"))
                .filter(home -> home != null)
                .forEach(home -> homes.add(Path.of(home)));
        for (String folder : List.of(
                "/usr/lib/jvm",
                "/Library/Java/JavaVirtualMachines",
                System.getProperty("user.home") + "/.sdkman/candidates/java")) {
            if (Files.isDirectory(Path.of(folder))) {
                try (Stream<Path> installed = Files.list(Path.of(folder))) {
                    installed.forEach(home -> homes.addAll(List.of(home, home.resolve("Contents/Home"))));
                }
            }
        }
        return Prerequisite.program(
                homes.stream()
                        .filter(home -> Files.exists(home.resolve("release")))
                        .filter(home ->
                                contentOf(home.resolve("release").toFile()).contains("JAVA_VERSION=\"25"))
                        .map(home -> home.resolve("bin/java"))
                        .toList(),
                "Java 25 is not installed in a usual place; set JAVA25_HOME");
    }
}
