package io.bucketpool.manual;

import java.io.IOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** The source tree, without what the build writes. */
record Project(List<Path> files) {
    static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    static final String VERSION = System.getProperty("bucketpool.version");

    static Project read() throws IOException {
        List<Path> files = new ArrayList<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return folder.endsWith("target") || folder.endsWith(".git")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                files.add(file);
                return FileVisitResult.CONTINUE;
            }
        });
        return new Project(files);
    }

    /** Whether a file whose path has this ending holds the text, other than as part of a longer word. */
    boolean mentions(String ending, String text) {
        Pattern whole = Pattern.compile("(?<!\\w)" + Pattern.quote(text) + "(?!\\w)");
        return files.stream()
                .filter(file -> file.toString().endsWith(ending))
                .map(file -> Page.of(file).text())
                .anyMatch(content ->
                        content.contains(text) && whole.matcher(content).find());
    }
}
