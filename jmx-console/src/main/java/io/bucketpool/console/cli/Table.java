package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Lines up columns for a terminal. */
final class Table {
    private Table() {}

    /** With no rows, it has no headings either. */
    static List<String> of(List<String> headings, List<List<String>> body) {
        if (body.isEmpty()) {
            return List.of();
        }
        List<List<String>> rows = new ArrayList<>(List.of(headings));
        rows.addAll(body);
        String format = IntStream.range(0, headings.size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .mapToObj(width -> "  %-" + width + "s")
                .collect(joining());
        return rows.stream()
                .map(row -> format.formatted(row.toArray()).stripTrailing())
                .toList();
    }
}
