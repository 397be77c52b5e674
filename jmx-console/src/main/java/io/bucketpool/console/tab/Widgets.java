package io.bucketpool.console.tab;

import io.bucketpool.internal.text.SafeText;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Component;
import java.awt.Dimension;
import java.awt.FlowLayout;
import java.awt.Font;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.Insets;
import java.awt.RenderingHints;
import java.util.List;
import java.util.stream.Stream;
import javax.swing.BorderFactory;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import javax.swing.text.DefaultCaret;

/** The tab's colours and common parts. Text from the server goes only into parts that do not read it as HTML. */
final class Widgets {
    static final Color INK = new Color(0x202428);
    static final Color FAINT = new Color(0x687078);
    static final Color RULE = new Color(0xd5d9dd);
    static final Color BLUE = new Color(0x1f5fa8);
    static final Color ORANGE = new Color(0xb85400);
    static final Color GREEN = new Color(0x2e7d4f);
    static final Color RED = new Color(0xb3261e);
    static final Font PLAIN = new Font(Font.SANS_SERIF, Font.PLAIN, 12);
    static final Font BOLD = PLAIN.deriveFont(Font.BOLD);
    static final Font SMALL = PLAIN.deriveFont(11f);
    static final Font CODE = new Font(Font.MONOSPACED, Font.PLAIN, 12);

    private static final int ROW_GAP = 3;

    private Widgets() {}

    /** Must come before the first text is set. */
    static <T extends JComponent> T literal(T component) {
        component.putClientProperty("html.disable", true);
        component.setFont(PLAIN);
        return component;
    }

    static JLabel label(String text) {
        JLabel label = literal(new JLabel());
        label.setText(text);
        return label;
    }

    static JComboBox<String> list(List<String> choices) {
        JComboBox<String> list = literal(new JComboBox<>(choices.toArray(String[]::new)));
        DefaultListCellRenderer plain = literal(new DefaultListCellRenderer());
        list.setRenderer((all, choice, index, selected, focused) -> plain.getListCellRendererComponent(
                all, choice == null ? "" : SafeText.value(choice), index, selected, focused));
        return list;
    }

    /** Text that wraps and can be copied. */
    static JTextArea paragraph() {
        JTextArea text = literal(new JTextArea());
        text.setEditable(false);
        text.setOpaque(false);
        text.setBorder(null);
        text.setCaretColor(new Color(0, true));
        text.setLineWrap(true);
        text.setWrapStyleWord(true);
        if (text.getCaret() instanceof DefaultCaret caret) {
            caret.setUpdatePolicy(DefaultCaret.NEVER_UPDATE);
        }
        return text;
    }

    /** Keeps the reader's selection when nothing has changed. */
    static void update(JTextArea area, String text) {
        if (!area.getText().equals(text)) {
            area.setText(text);
        }
    }

    static JButton button(String text, Runnable action) {
        JButton button = literal(new JButton(text));
        button.setMargin(new Insets(2, 8, 2, 8));
        button.addActionListener(event -> action.run());
        return button;
    }

    /** Parts that do not fit go on to a further line, and the row then asks for the height that shows them. */
    static JPanel row(Component... parts) {
        JPanel row = new JPanel(new FlowLayout(FlowLayout.LEFT, 4, ROW_GAP)) {
            private int wrappedHeight;

            @Override
            public void doLayout() {
                super.doLayout();
                int needed = Stream.of(getComponents())
                        .mapToInt(part -> part.getY() + part.getHeight() + ROW_GAP)
                        .max()
                        .orElse(0);
                if (needed != wrappedHeight) {
                    wrappedHeight = needed;
                    SwingUtilities.invokeLater(this::revalidate);
                }
            }

            @Override
            public Dimension getPreferredSize() {
                Dimension oneLine = super.getPreferredSize();
                return new Dimension(oneLine.width, Math.max(oneLine.height, wrappedHeight));
            }

            @Override
            public Dimension getMinimumSize() {
                return new Dimension(0, getPreferredSize().height);
            }
        };
        for (Component part : parts) {
            row.add(part);
        }
        return row;
    }

    static JPanel stack(Component centre, Component below) {
        JPanel panel = new JPanel(new BorderLayout());
        panel.add(centre);
        panel.add(below, BorderLayout.SOUTH);
        return panel;
    }

    static JSplitPane split(int orientation, double firstShareOfSpare, Component first, Component second) {
        JSplitPane split = new JSplitPane(orientation, true, first, second);
        split.setResizeWeight(firstShareOfSpare);
        split.setBorder(BorderFactory.createEmptyBorder());
        split.setDividerSize(6);
        return split;
    }

    /** The caller disposes of it. */
    static Graphics2D smooth(Graphics graphics) {
        Graphics2D g = (Graphics2D) graphics.create();
        g.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
        g.setRenderingHint(RenderingHints.KEY_TEXT_ANTIALIASING, RenderingHints.VALUE_TEXT_ANTIALIAS_ON);
        g.setFont(PLAIN);
        return g;
    }
}
