package io.bucketpool.console.tab;

import io.bucketpool.console.remote.SettingReading;
import java.awt.Color;
import java.awt.Dimension;
import java.awt.GridBagConstraints;
import java.awt.Insets;
import javax.swing.JCheckBox;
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

    private final JLabel label;
    private final JComponent input;
    private final JLabel note = Widgets.label("");
    private final JTextArea refusal = Widgets.paragraph();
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
        input = setting.value() instanceof Boolean ? checkBox(changed) : textField(changed, isLong());
        input.setName(setting.name());
        usualBackground = input.getBackground();
        label = Widgets.label(setting.name());
        label.setLabelFor(input);
        label.setToolTipText(setting.name() + ": " + setting.description());
        input.setToolTipText(label.getToolTipText());
        // A note that is too long is cut. With no height, it would vanish instead.
        note.setMinimumSize(new Dimension(0, input.getPreferredSize().height));
        refusal.setName(setting.name() + " refusal");
        refusal.setForeground(Widgets.RED);
        refusal.setFont(Widgets.BOLD);
        refusal.setVisible(false);
        revert();
    }

    void addTo(JPanel grid) {
        GridBagConstraints place = new GridBagConstraints();
        place.gridy = grid.getComponentCount();
        place.fill = GridBagConstraints.HORIZONTAL;
        place.insets = new Insets(1, 6, 1, 0);
        grid.add(label, place);
        if (isLong()) {
            place.gridwidth = 2;
            grid.add(input, place);
            place.gridy++;
            place.gridx = 1;
        } else {
            grid.add(input, place);
        }
        place.weightx = 1;
        grid.add(note, place);
        place.gridy++;
        place.gridx = 0;
        place.gridwidth = 3;
        place.insets = new Insets(0, 18, 3, 4);
        grid.add(refusal, place);
    }

    void follow(SettingReading latest) {
        boolean edited = isEdited();
        setting = latest;
        if (!edited && isEdited()) {
            revert();
        }
        decorate();
    }

    void revert() {
        following = true;
        if (input instanceof JCheckBox box) {
            box.setSelected(setting.value().equals(true));
        } else if (input instanceof JTextField text) {
            text.setText(setting.value().toString());
        }
        following = false;
        decorate();
    }

    boolean isEdited() {
        return !typed().equals(setting.value().toString());
    }

    String change() {
        return setting.name() + "=" + typed();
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

    /** Its value takes the rest of the line, and its note the next. */
    private boolean isLong() {
        return setting.name().equals("callerLimits");
    }

    private String typed() {
        return input instanceof JTextField text
                ? text.getText().strip()
                : String.valueOf(((JCheckBox) input).isSelected());
    }

    private void decorate() {
        label.setFont(isEdited() ? Widgets.BOLD : Widgets.PLAIN);
        input.setBackground(isEdited() ? EDITED : usualBackground);
        if (isEdited()) {
            note.setText("now " + setting.value());
        } else {
            note.setText(standing());
        }
        note.setForeground(setting.onlyLive() && !isEdited() ? Widgets.ORANGE : Widgets.FAINT);
        note.setToolTipText(note.getText().isEmpty() ? null : note.getText());
    }

    /** Nothing for a value that is simply as configured. */
    private String standing() {
        if (!setting.changed() && setting.saved() == null) {
            return "";
        }
        String saved = setting.onlyLive() && setting.saved() != null ? "; saved " + setting.saved() : "";
        return setting.standing() + saved + "; configured " + setting.configured();
    }

    private static JCheckBox checkBox(Runnable changed) {
        JCheckBox box = new JCheckBox();
        box.setMargin(new Insets(0, 0, 0, 0));
        box.addItemListener(event -> changed.run());
        return box;
    }

    private static JTextField textField(Runnable changed, boolean isLong) {
        JTextField text = new JTextField(7);
        text.setHorizontalAlignment(isLong ? JTextField.LEFT : JTextField.RIGHT);
        text.setMinimumSize(text.getPreferredSize());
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
