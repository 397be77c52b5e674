package io.bucketpool.console.tab;

import io.bucketpool.internal.text.SafeText;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JTextArea;

/** Shows lines that are indented as for a terminal: a heading by nothing, its text by two spaces, and SQL or code by four. */
final class Outline {
    private final String name;
    private final Column column = new Column();

    Outline(String name) {
        this.name = name;
        column.setBorder(BorderFactory.createEmptyBorder(0, 8, 4, 8));
    }

    Column panel() {
        return column;
    }

    void show(List<String> lines) {
        while (column.getComponentCount() > lines.size()) {
            column.remove(lines.size());
        }
        while (column.getComponentCount() < lines.size()) {
            column.add(Widgets.paragraph()).setName(name);
        }
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            JTextArea area = (JTextArea) column.getComponent(i);
            boolean heading = !line.startsWith(" ");
            boolean code = line.startsWith("    ");
            area.setFont(heading ? Widgets.BOLD : code ? Widgets.CODE : Widgets.PLAIN);
            area.setBorder(BorderFactory.createEmptyBorder(heading ? 5 : code ? 0 : 2, code ? 14 : 0, 0, 0));
            Widgets.update(area, SafeText.message(line.strip()));
        }
        column.revalidate();
        column.repaint();
    }
}
