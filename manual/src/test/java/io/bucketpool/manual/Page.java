package io.bucketpool.manual;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One Markdown file. */
record Page(Path path, String text) {
    private static final Pattern FENCE = Pattern.compile("(?ms)^ *```(\\S*)\\n(.*?)^ *```$");

    record Example(Page page, String language, String code) {
        @Override
        public String toString() {
            return page + ": " + code.lines().findFirst().orElse("");
        }
    }

    static Page of(Path path) {
        try {
            return new Page(path, Files.readString(path));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The pages at the top of the project or of a release, and those under its {@code docs}. */
    static List<Page> allIn(Path top) throws IOException {
        try (Stream<Path> files = Stream.concat(Files.list(top), Files.walk(top.resolve("docs")))) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .map(Page::of)
                    .toList();
        }
    }

    Stream<Example> examples() {
        return FENCE.matcher(text).results().map(block -> new Example(this, block.group(1), block.group(2)));
    }

    Stream<String> inlineCode() {
        return inProse("`([^`]+)`");
    }

    Stream<String> relativeLinks() {
        return inProse("]\\(([^)]+)\\)").filter(link -> !link.startsWith("https://"));
    }

    /** As GitHub makes them from the headings. */
    List<String> anchors() {
        return inProse("(?m)^#+ (.*)")
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .toList();
    }

    private Stream<String> inProse(String pattern) {
        return Pattern.compile(pattern)
                .matcher(FENCE.matcher(text).replaceAll(""))
                .results()
                .map(found -> found.group(1));
    }

    @Override
    public String toString() {
        return path.getFileName().toString();
    }
}
