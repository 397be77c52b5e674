package io.bucketpool.console.tab;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.console.words.CallerWords;
import java.awt.FontMetrics;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTable;
import javax.swing.JTextArea;
import javax.swing.table.AbstractTableModel;
import javax.swing.table.DefaultTableCellRenderer;
import javax.swing.table.TableColumn;

/** Who holds and who waits, by the code that borrows. What does not fit scrolls, and is never cut short. */
final class CallersPanel {
    private static final List<String> HEADINGS =
            Stream.concat(CallerWords.HEADINGS.stream(), Stream.of("Remarks")).toList();
    private static final int NAME = HEADINGS.indexOf("Caller");
    private static final int PADDING = 10;
    private static final Pattern PACKAGE = Pattern.compile("^[^\\p{Lu} ]*\\.(?=\\p{Lu})");

    private final Rows rows = new Rows();
    private final JTable table = Widgets.literal(new JTable(rows));
    private final JTextArea notes = Widgets.paragraph();
    private final JPanel panel;

    @SuppressWarnings("serial") // It is never stored.
    private static final class Rows extends AbstractTableModel {
        private List<List<String>> cells = List.of();

        void show(List<List<String>> latest) {
            cells = latest;
            fireTableDataChanged();
        }

        @Override
        public int getRowCount() {
            return cells.size();
        }

        @Override
        public int getColumnCount() {
            return HEADINGS.size();
        }

        @Override
        public String getColumnName(int column) {
            return HEADINGS.get(column);
        }

        @Override
        public String getValueAt(int row, int column) {
            return cells.get(row).get(column);
        }
    }

    CallersPanel() {
        table.setDefaultRenderer(Object.class, Widgets.literal(new DefaultTableCellRenderer()));
        table.setAutoResizeMode(JTable.AUTO_RESIZE_OFF);
        table.setRowSelectionAllowed(false);
        table.setShowGrid(false);
        table.getTableHeader().setReorderingAllowed(false);
        table.getTableHeader().setResizingAllowed(false);
        JScrollPane above = new JScrollPane(table);
        above.getViewport().setBackground(table.getBackground());
        notes.setName("caller notes");
        notes.setRows(2);
        notes.setBorder(BorderFactory.createEmptyBorder(0, 6, 0, 6));
        JScrollPane below = new JScrollPane(notes);
        below.setBorder(BorderFactory.createEmptyBorder());
        panel = Widgets.stack(above, below);
        clear();
    }

    JPanel panel() {
        return panel;
    }

    void show(CallersSnapshot all) {
        List<String> shortNames =
                all.callers().stream().map(CallersPanel::withoutPackage).toList();
        List<List<String>> cells = new ArrayList<>();
        for (CallerSnapshot caller : all.callers()) {
            List<String> row = new ArrayList<>(CallerWords.row(caller));
            if (Collections.frequency(shortNames, withoutPackage(caller)) == 1) {
                row.set(NAME, withoutPackage(caller));
            }
            row.add(CallerWords.remarks(caller));
            cells.add(row);
        }
        rows.show(cells);
        widenFor(cells);
        Widgets.update(notes, String.join(" ", CallerWords.notes(all)));
    }

    void clear() {
        rows.show(List.of());
        Collections.list(table.getColumnModel().getColumns()).forEach(column -> column.setPreferredWidth(0));
        widenFor(List.of(HEADINGS));
        notes.setText("");
    }

    /** Columns only grow, so that they keep still while the numbers change. */
    private void widenFor(List<List<String>> cells) {
        FontMetrics font = table.getFontMetrics(table.getFont());
        for (List<String> row : cells) {
            for (int index = 0; index < row.size(); index++) {
                TableColumn column = table.getColumnModel().getColumn(index);
                column.setPreferredWidth(
                        Math.max(column.getPreferredWidth(), font.stringWidth(row.get(index)) + PADDING));
            }
        }
    }

    /** {@code callerLimits} takes a class in this form too. */
    private static String withoutPackage(CallerSnapshot caller) {
        return PACKAGE.matcher(caller.name()).replaceFirst("");
    }
}
