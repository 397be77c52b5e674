package io.bucketpool.console.tab;

import java.awt.Component;
import java.awt.Dimension;
import java.net.PasswordAuthentication;
import java.util.List;
import java.util.Optional;
import javax.swing.JComboBox;
import javax.swing.JOptionPane;
import javax.swing.JPasswordField;
import javax.swing.JScrollPane;
import javax.swing.JTextArea;
import javax.swing.JTextField;

/** The questions that the tab asks before it does something disruptive, and its long answers. Tests answer them in a subclass. */
class Dialogs {
    /** A limit on a caller, with its number as it was typed. */
    record Limit(String code, String most) {}

    boolean confirm(Component parent, String verb, String question) {
        return ask(parent, verb, paragraph(question));
    }

    Optional<PasswordAuthentication> credentials(Component parent, String question) {
        JTextField user = new JTextField();
        JPasswordField password = new JPasswordField();
        return ask(parent, "Rotate", paragraph(question), "Database user", user, "Password", password)
                ? Optional.of(new PasswordAuthentication(user.getText().strip(), password.getPassword()))
                : Optional.empty();
    }

    Optional<Limit> limit(Component parent, String question, List<String> methods, int offered) {
        JComboBox<String> code = Widgets.list(methods);
        JTextField most = new JTextField(String.valueOf(offered));
        return ask(parent, "Limit", paragraph(question), "Caller", code, "Most connections", most)
                ? Optional.of(new Limit(
                        methods.get(code.getSelectedIndex()), most.getText().strip()))
                : Optional.empty();
    }

    void show(Component parent, String title, String text) {
        JTextArea lines = Widgets.paragraph();
        lines.setLineWrap(false);
        lines.setText(text);
        JScrollPane scroll = new JScrollPane(lines);
        scroll.setPreferredSize(new Dimension(800, 400));
        JOptionPane.showMessageDialog(parent, scroll, title, JOptionPane.PLAIN_MESSAGE);
    }

    private static boolean ask(Component parent, String verb, Object... message) {
        String[] choices = {verb, "Go back"};
        return JOptionPane.showOptionDialog(
                        parent,
                        message,
                        verb,
                        JOptionPane.DEFAULT_OPTION,
                        JOptionPane.WARNING_MESSAGE,
                        null,
                        choices,
                        choices[1])
                == 0;
    }

    private static JTextArea paragraph(String text) {
        JTextArea paragraph = Widgets.paragraph();
        paragraph.setText(text);
        paragraph.setColumns(40);
        // A text area knows how many lines it wraps into only once it has a width.
        paragraph.setSize(paragraph.getPreferredSize().width, 1);
        return paragraph;
    }
}
