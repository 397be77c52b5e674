package io.bucketpool.console.cli;

import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.List;

/** A {@link Table} in 80 columns. Its last column wraps, and a cell of another that is too wide goes under its row. */
final class NarrowTable {
    private static final String MOVED = "(below)";
    private static final String UNDER = "      ";
    private static final int NARROWEST_WRAP = 30;

    private NarrowTable() {}

    static List<String> of(List<String> headings, List<List<String>> body) {
        return byRow(headings, body).stream().flatMap(List::stream).toList();
    }

    /** The lines of the headings, and then those of each row. */
    static List<List<String>> byRow(List<String> headings, List<List<String>> body) {
        if (body.isEmpty()) {
            return List.of();
        }
        int last = headings.size() - 1;
        List<List<String>> safe = body.stream()
                .map(row -> row.stream().map(SafeText::message).toList())
                .toList();
        int widest = Wrap.WIDTH;
        while (widest > MOVED.length() && table(headings, safe, widest).get(0).length() > Wrap.WIDTH) {
            widest--;
        }
        List<String> table = table(headings, safe, widest);
        int lastColumn = table.get(0).length() - headings.get(last).length();
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(table.get(0)));
        for (int i = 0; i < safe.size(); i++) {
            List<String> cells = safe.get(i);
            List<String> lines = withLastCell(table.get(i + 1), lastColumn, cells.get(last));
            for (int column = 0; column < last; column++) {
                if (cells.get(column).length() > widest) {
                    lines.addAll(Wrap.lines(UNDER + headings.get(column) + ": " + cells.get(column)));
                }
            }
            rows.add(lines);
        }
        return rows;
    }

    /** With the last column empty, and no cell wider than this. */
    private static List<String> table(List<String> headings, List<List<String>> body, int widest) {
        List<List<String>> rows = new ArrayList<>();
        for (List<String> cells : body) {
            List<String> row = new ArrayList<>(cells);
            row.replaceAll(cell -> cell.length() > widest ? MOVED : cell);
            row.set(row.size() - 1, "");
            rows.add(row);
        }
        return Table.of(headings, rows);
    }

    private static List<String> withLastCell(String start, int column, String cell) {
        List<String> beside = new ArrayList<>(Wrap.lines(" ".repeat(column) + cell));
        boolean fits = beside.stream().allMatch(line -> line.length() <= Wrap.WIDTH);
        if (fits && (beside.size() == 1 || column + NARROWEST_WRAP <= Wrap.WIDTH)) {
            beside.set(0, (start + beside.get(0).substring(start.length())).stripTrailing());
            return beside;
        }
        List<String> under = new ArrayList<>(List.of(start));
        under.addAll(Wrap.lines(UNDER + cell));
        return under;
    }
}
