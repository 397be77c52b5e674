package io.bucketpool.console.tab;

import java.awt.Component;
import java.net.PasswordAuthentication;
import java.util.Optional;
import javax.swing.JOptionPane;
import javax.swing.JPasswordField;
import javax.swing.JTextArea;
import javax.swing.JTextField;

/** The questions that the tab asks before it does something disruptive. Tests answer them in a subclass. */
class Dialogs {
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
