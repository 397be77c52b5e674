package io.bucketpool.console.tab;

import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.internal.text.SafeText;
import java.awt.Color;
import javax.swing.BorderFactory;
import javax.swing.JPanel;
import javax.swing.JTextArea;

/** The first thing to read: whether anything is wrong, and what. */
final class Banner {
    static final Color CALM = new Color(0xe6f2ea);
    static final Color TROUBLE = new Color(0xfde4e1);

    private final JTextArea headline = Widgets.paragraph();
    private final JTextArea figures = Widgets.paragraph();
    private final JPanel panel = Widgets.stack(headline, figures);

    Banner() {
        headline.setName("headline");
        headline.setFont(Widgets.BOLD.deriveFont(14f));
        figures.setName("figures");
        figures.setForeground(Widgets.INK);
        panel.setName("banner");
    }

    JPanel panel() {
        return panel;
    }

    void show(Reading reading) {
        Diagnosis diagnosis = Diagnosis.of(reading);
        announce(
                diagnosis.text(),
                PoolWords.gauges(reading.snapshot()) + ".  " + PoolWords.service(reading) + "."
                        + (reading.liveCredentials() ? "\n" + PoolWords.LIVE_CREDENTIALS : ""),
                diagnosis.troubled());
    }

    void announce(String text, String more, boolean troubled) {
        Widgets.update(headline, SafeText.message(text));
        Widgets.update(figures, more);
        headline.setForeground(troubled ? Widgets.RED.darker() : Widgets.INK);
        panel.setBackground(troubled ? TROUBLE : CALM);
        panel.setBorder(BorderFactory.createCompoundBorder(
                BorderFactory.createMatteBorder(0, 5, 0, 0, troubled ? Widgets.RED : Widgets.GREEN),
                BorderFactory.createEmptyBorder(5, 8, 5, 8)));
    }
}
