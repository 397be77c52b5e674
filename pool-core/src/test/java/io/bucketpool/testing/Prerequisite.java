package io.bucketpool.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Something that a test needs of the machine. Without it the test is skipped, or fails when CI=true. */
public final class Prerequisite {
    private Prerequisite() {}

    /** The first candidate that is a program. */
    public static Path program(List<Path> candidates, String whenMissing) {
        return candidates.stream().filter(Files::isExecutable).findFirst().orElseGet(() -> {
            if ("true".equals(System.getenv("CI"))) {
                throw new IllegalStateException(whenMissing);
            }
            return abort(whenMissing);
        });
    }
}
