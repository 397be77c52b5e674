package io.bucketpool.console.tab;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.console.words.CallerWords;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTable;
import javax.swing.JTextArea;
import javax.swing.table.AbstractTableModel;
import javax.swing.table.DefaultTableCellRenderer;

/** Who holds and who waits, by the code that borrows. */
final class CallersPanel {
    private static final int NAME = CallerWords.HEADINGS.size() - 1;
    private static final int NARROW = 56;

    private final Rows rows = new Rows();
    private final JTextArea notes = Widgets.paragraph();
    private final JPanel panel;

    @SuppressWarnings("serial") // It is never stored.
    private static final class Rows extends AbstractTableModel {
        private List<CallerSnapshot> callers = List.of();

        void show(List<CallerSnapshot> latest) {
            callers = latest;
            fireTableDataChanged();
        }

        @Override
        public int getRowCount() {
            return callers.size();
        }

        @Override
        public int getColumnCount() {
            return CallerWords.HEADINGS.size();
        }

        @Override
        public String getColumnName(int column) {
            return CallerWords.HEADINGS.get(column);
        }

        @Override
        public String getValueAt(int row, int column) {
            String remarks = column == NAME ? CallerWords.remarks(callers.get(row)) : "";
            return CallerWords.row(callers.get(row)).get(column) + (remarks.isEmpty() ? "" : " (" + remarks + ")");
        }
    }

    CallersPanel() {
        JTable table = Widgets.literal(new JTable(rows));
        table.setDefaultRenderer(Object.class, Widgets.literal(new DefaultTableCellRenderer()));
        table.setRowSelectionAllowed(false);
        table.setShowGrid(false);
        table.setFillsViewportHeight(true);
        table.getTableHeader().setReorderingAllowed(false);
        for (int column = 0; column < NAME; column++) {
            table.getColumnModel().getColumn(column).setMaxWidth(NARROW);
        }
        notes.setName("caller notes");
        notes.setBorder(BorderFactory.createEmptyBorder(2, 6, 2, 6));
        panel = Widgets.stack(new JScrollPane(table), notes);
    }

    JPanel panel() {
        return panel;
    }

    void show(CallersSnapshot all) {
        rows.show(all.callers());
        Widgets.update(notes, String.join(" ", CallerWords.notes(all)));
    }

    void clear() {
        rows.show(List.of());
        notes.setText("");
    }
}
