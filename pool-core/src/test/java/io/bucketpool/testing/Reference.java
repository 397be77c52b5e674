package io.bucketpool.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The pages of {@code docs/reference}, which tests write from the code. */
public final class Reference {
    private Reference() {}

    /** Fails unless the page has this text. With {@code -Dreference=write}, it is given this text first. */
    public static void assertCurrent(String page, String text) throws IOException {
        Path file = projectRoot().resolve("docs/reference").resolve(page);
        String whole = "<!-- Generated from the code. CONTRIBUTING.md says how. -->\n" + text;
        if ("write".equals(System.getProperty("reference"))) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, whole);
        }
        assertThat(Files.readString(file))
                .as("docs/reference/%s is out of date: run this test with -Dreference=write", page)
                .isEqualTo(whole);
    }

    /** The folder that holds every module. */
    public static Path projectRoot() {
        Path folder = Path.of("").toAbsolutePath();
        while (!Files.isDirectory(folder.resolve(".mvn"))) {
            folder = folder.getParent();
        }
        return folder;
    }
}
