package io.bucketpool.console.tab;

import io.bucketpool.console.remote.SettingReading;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.Insets;
import java.util.Locale;
import javax.swing.BorderFactory;
import javax.swing.JCheckBox;
import javax.swing.JComboBox;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import javax.swing.JTextField;
import javax.swing.event.DocumentEvent;
import javax.swing.event.DocumentListener;

/** One setting in the form. It follows the pool until it is edited, and then keeps what was typed. */
final class SettingField {
    private static final Color EDITED = new Color(0xfff4d6);
    private static final int NAME_WIDTH = 180;
    private static final int INPUT_WIDTH = 104;
    private static final int HEIGHT = 23;

    private final JLabel label;
    private final JComponent input;
    private final JLabel note = Widgets.label("");
    private final JTextArea refusal = Widgets.paragraph();
    private final JPanel panel;
    private final Units units;
    private final Color usualBackground;
    private SettingReading setting;
    private boolean following;

    SettingField(SettingReading setting, Runnable onEdit) {
        this.setting = setting;
        Runnable changed = () -> {
            if (!following) {
                decorate();
                onEdit.run();
            }
        };
        units = new Units(setting.shape().units());
        input = input(setting, changed);
        input.setName(setting.name());
        usualBackground = input.getBackground();
        label = Widgets.label(setting.name());
        label.setLabelFor(input);
        label.setToolTipText(setting.name() + ": " + setting.description());
        input.setToolTipText(label.getToolTipText());
        refusal.setName(setting.name() + " refusal");
        refusal.setForeground(Widgets.RED);
        refusal.setFont(Widgets.BOLD);
        refusal.setVisible(false);
        panel = new Column(line(), refusal);
        panel.setBorder(BorderFactory.createEmptyBorder(2, 8, 2, 4));
        revert();
    }

    /** What it does is cut short to fit, and is whole in the tooltip. */
    private JPanel line() {
        JLabel summary = Widgets.label(" " + setting.shape().summary());
        summary.setForeground(Widgets.FAINT);
        summary.setToolTipText(label.getToolTipText());
        label.setPreferredSize(new Dimension(NAME_WIDTH, HEIGHT));
        boolean isList = setting.value() instanceof String && input instanceof JTextField;
        input.setPreferredSize(new Dimension(isList ? 3 * INPUT_WIDTH : INPUT_WIDTH, HEIGHT));
        return beside(label, beside(input, beside(note, summary)));
    }

    private static JPanel beside(JComponent first, JComponent rest) {
        JPanel both = new JPanel(new BorderLayout(4, 0));
        both.setBackground(Color.WHITE);
        both.add(first, BorderLayout.WEST);
        both.add(rest);
        return both;
    }

    JPanel panel() {
        return panel;
    }

    String group() {
        String name = setting.shape().group();
        return name.charAt(0) + name.substring(1).toLowerCase(Locale.ROOT);
    }

    void follow(SettingReading latest) {
        boolean edited = isEdited();
        setting = latest;
        // Either the pool has moved away from what is shown, or it has come to what was typed.
        if (edited != isEdited()) {
            revert();
        }
        decorate();
    }

    void revert() {
        following = true;
        if (input instanceof JCheckBox box) {
            box.setSelected(setting.value().equals(true));
        } else if (input instanceof JTextField text) {
            text.setText(units.show(setting.value()));
        } else if (input instanceof JComboBox<?> list) {
            list.setSelectedItem(setting.value());
        }
        following = false;
        decorate();
    }

    boolean isEdited() {
        return !units.read(typed()).equals(setting.value().toString());
    }

    String change() {
        return setting.name() + "=" + units.read(typed());
    }

    /** Shows the message if it is about this setting, as the pool's refusals say in their first word. */
    boolean claim(String message) {
        boolean mine = message.startsWith(setting.name() + "=") || message.startsWith(setting.name() + " ");
        refusal.setText(mine ? message : "");
        refusal.setVisible(mine);
        return mine;
    }

    void setEnabled(boolean enabled) {
        if (input instanceof JTextField text) {
            text.setEditable(enabled);
        } else {
            input.setEnabled(enabled);
        }
    }

    private String typed() {
        if (input instanceof JTextField text) {
            return text.getText().strip();
        }
        return String.valueOf(
                input instanceof JComboBox<?> list ? list.getSelectedItem() : ((JCheckBox) input).isSelected());
    }

    private void decorate() {
        label.setFont(isEdited() ? Widgets.BOLD : Widgets.PLAIN);
        input.setBackground(isEdited() ? EDITED : usualBackground);
        if (isEdited()) {
            note.setText((units.isBare(typed()) ? "in ms; " : "") + "now " + units.show(setting.value()));
        } else {
            note.setText(standing());
        }
        note.setForeground(setting.onlyLive() && !isEdited() ? Widgets.ORANGE : Widgets.INK);
    }

    /** Nothing for a value that is simply as configured. */
    private String standing() {
        if (!setting.changed() && setting.saved() == null) {
            return "";
        }
        String saved = setting.onlyLive() && setting.saved() != null ? "; saved " + units.show(setting.saved()) : "";
        return setting.standing() + saved + "; configured " + units.show(setting.configured());
    }

    private static JComponent input(SettingReading setting, Runnable changed) {
        if (setting.value() instanceof Boolean) {
            return checkBox(changed);
        } else if (setting.shape().choices().isEmpty()) {
            return textField(changed, setting.value() instanceof Number);
        }
        JComboBox<String> list = Widgets.list(setting.shape().choices());
        list.addActionListener(event -> changed.run());
        return list;
    }

    private static JCheckBox checkBox(Runnable changed) {
        JCheckBox box = new JCheckBox();
        box.setBackground(Color.WHITE);
        box.setMargin(new Insets(0, 0, 0, 0));
        box.addItemListener(event -> changed.run());
        return box;
    }

    private static JTextField textField(Runnable changed, boolean isNumber) {
        JTextField text = new JTextField();
        text.setHorizontalAlignment(isNumber ? JTextField.RIGHT : JTextField.LEFT);
        text.getDocument().addDocumentListener(new DocumentListener() {
            @Override
            public void insertUpdate(DocumentEvent event) {
                changed.run();
            }

            @Override
            public void removeUpdate(DocumentEvent event) {
                changed.run();
            }

            @Override
            public void changedUpdate(DocumentEvent event) {}
        });
        return text;
    }
}
