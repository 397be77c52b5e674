package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.stream.Stream;

/** The parts of a generated page. */
public final class Markdown {
    private Markdown() {}

    /** A table, under headings such as {@code Name | Means}. */
    public static String table(String headings, Stream<List<String>> rows) {
        return "| " + headings + " |\n" + "|---".repeat(headings.split("\\|", -1).length) + "|"
                + rows.map(cells -> "\n| " + String.join(" | ", cells) + " |").collect(joining());
    }

    public static String code(Object text) {
        return "`" + text + "`";
    }
}
