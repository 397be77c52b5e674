package io.bucketpool.console.tab;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static javax.swing.JSplitPane.HORIZONTAL_SPLIT;
import static javax.swing.JSplitPane.VERTICAL_SPLIT;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.SafeText;
import java.awt.BorderLayout;
import java.awt.Color;
import java.awt.Dimension;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.swing.BorderFactory;
import javax.swing.DefaultComboBoxModel;
import javax.swing.DefaultListCellRenderer;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JPanel;
import javax.swing.JSplitPane;
import javax.swing.JTextArea;
import javax.swing.Timer;
import org.jspecify.annotations.Nullable;

/** Lays the parts out, and hands each reading to them. */
final class BucketsTab implements BackgroundCalls.Listener {
    private static final int SILENCE_MILLIS = 5_000;
    private static final Color CALM = new Color(0xe6f2ea);
    private static final Color TROUBLE = new Color(0xfde4e1);

    private final BackgroundCalls calls;
    private final Controls controls;
    private final Details details;
    private final SettingsForm form;
    private final BucketMap map = new BucketMap(this::select);
    private final ActivityPanel activity = new ActivityPanel(this::select);
    private final Chart chart = new Chart();
    private final JComboBox<String> chooser = Widgets.literal(new JComboBox<>());
    private final JTextArea headline = Widgets.paragraph();
    private final JTextArea figures = Widgets.paragraph();
    private final JPanel banner = Widgets.stack(headline, figures);
    private final JPanel panel = new JPanel(new BorderLayout());

    /** A call to a silent server neither returns nor fails, so only the lack of news shows it. */
    private final Timer silence = new Timer(SILENCE_MILLIS, event -> lose("The server is not answering."));

    private List<String> listed = List.of();
    private @Nullable String chosen;
    private @Nullable Reading reading;
    private Selection selection = Selection.NOTHING;

    BucketsTab(BackgroundCalls calls, Dialogs dialogs) {
        this.calls = calls;
        controls = new Controls(calls, dialogs);
        details = new Details(controls);
        form = new SettingsForm(controls);
        DefaultListCellRenderer plain = Widgets.literal(new DefaultListCellRenderer());
        chooser.setRenderer((list, name, index, selected, focused) -> plain.getListCellRendererComponent(
                list, name == null ? "" : SafeText.value(name), index, selected, focused));
        chooser.setPrototypeDisplayValue("a pool with a long name");
        chooser.addActionListener(event -> choose((String) chooser.getSelectedItem()));
        headline.setName("headline");
        headline.setFont(Widgets.BOLD.deriveFont(14f));
        headline.setForeground(Widgets.INK);
        figures.setName("figures");
        figures.setForeground(Widgets.INK);
        banner.setBorder(BorderFactory.createEmptyBorder(6, 8, 6, 8));
        panel.add(Widgets.stack(toolbar(), banner), BorderLayout.NORTH);
        JSplitPane buckets = Widgets.split(VERTICAL_SPLIT, 0.85, map.withLegend(), details.panel());
        buckets.setMinimumSize(new Dimension(490, 160));
        JSplitPane present = Widgets.split(HORIZONTAL_SPLIT, 0.8, buckets, form.panel());
        JSplitPane past = Widgets.split(HORIZONTAL_SPLIT, 0.5, chart, activity.panel());
        panel.add(Widgets.split(VERTICAL_SPLIT, 0.97, present, past));
        panel.add(controls.outcome, BorderLayout.SOUTH);
        announce("Looking for pools…", "", CALM);
        clear();
        silence.setRepeats(false);
        calls.start(this);
    }

    JPanel panel() {
        return panel;
    }

    private JPanel toolbar() {
        return Widgets.row(
                Widgets.label(" Pool:"),
                chooser,
                plain("Sweep", pool -> pool.mbean().sweep()),
                plain("Defragment", pool -> pool.mbean().defragment()),
                disruptive("Flush", "Idle connections are replaced now, and busy ones on return.", Pool::flush),
                disruptive("Suspend", "New borrows wait, and time out, until you resume.", Pool::suspend),
                disruptive("Drain", "Every connection closes, and borrows time out until you resume.", Pool::drain),
                controls.button(
                        "Resume",
                        () -> reading != null && reading.snapshot().suspended(),
                        () -> controls.run("Resume", Pool::resume)),
                plain("Test", Pool::testConnection),
                controls.button("Credentials…", () -> true, controls::rotateCredentials));
    }

    private JButton plain(String verb, Function<Pool, String> operation) {
        return controls.button(verb, () -> true, () -> controls.run(verb, operation));
    }

    private JButton disruptive(String verb, String consequence, Function<Pool, String> operation) {
        return controls.button(
                verb + "…",
                () -> true,
                () -> controls.confirmAndRun(verb, verb + " pool " + chosen + "? " + consequence, operation));
    }

    @Override
    public void refreshed(List<String> pools, @Nullable Reading latest) {
        silence.restart();
        if (latest == null) {
            list(pools);
            clear();
            announce(
                    chosen == null ? "This JVM has no pools." : "Pool " + chosen + " has stopped.",
                    chosen == null ? "One will show here when it starts." : "It will show here if it starts again.",
                    TROUBLE);
            return;
        }
        reading = latest;
        chosen = latest.snapshot().name();
        list(pools);
        controls.aimAt(chosen);
        Diagnosis diagnosis = Diagnosis.of(latest);
        announce(
                diagnosis.text(),
                PoolWords.gauges(latest.snapshot()) + ".  " + PoolWords.service(latest) + "."
                        + (latest.liveCredentials() ? "\n" + PoolWords.LIVE_CREDENTIALS : ""),
                diagnosis.condition() == Obstacle.Condition.LENDING
                                && latest.returnFailure().isEmpty()
                                && latest.sessionResets().problem().isEmpty()
                                && latest.snapshot().shared().problem().isEmpty()
                                && latest.snapshot().nodes().stream().noneMatch(NodeWords::troubled)
                        ? CALM
                        : TROUBLE);
        chart.add(NANOSECONDS.toMillis(System.nanoTime()), latest.snapshot());
        form.show(latest);
        map.setStale(false);
        select(selection);
    }

    @Override
    public void failed(Failure failure) {
        silence.stop();
        controls.forgetRights();
        lose((failure.kind() == Failure.Kind.UNREACHABLE ? "The connection is lost: " : "The pool cannot be read: ")
                + failure.getMessage());
    }

    private void lose(String why) {
        announce(why, reading == null ? "" : "What is shown is the last reading.", TROUBLE);
        map.setStale(true);
        controls.aimAt(null);
    }

    private void announce(String text, String more, Color background) {
        Widgets.update(headline, SafeText.message(text));
        Widgets.update(figures, more);
        banner.setBackground(background);
    }

    /** A pool that has stopped stays in the list for as long as it is the chosen one. */
    private void list(List<String> pools) {
        List<String> names = new ArrayList<>(pools);
        if (chosen != null && !names.contains(chosen)) {
            names.add(chosen);
        }
        if (!names.equals(listed)) {
            listed = names;
            DefaultComboBoxModel<String> model = new DefaultComboBoxModel<>(names.toArray(String[]::new));
            model.setSelectedItem(chosen);
            chooser.setModel(model);
        }
    }

    private void choose(@Nullable String name) {
        if (name != null && !name.equals(chosen)) {
            chosen = name;
            clear();
            announce("Reading pool " + name + "…", "", CALM);
            calls.choose(name);
        }
    }

    private void clear() {
        reading = null;
        selection = Selection.NOTHING;
        controls.aimAt(null);
        map.show(List.of(), List.of(), selection);
        details.show(null, selection);
        form.clear();
        chart.clear();
        activity.clear();
    }

    void select(Selection next) {
        if (reading != null) {
            selection = next;
            map.show(reading.snapshot().buckets(), reading.snapshot().nodes(), selection);
            details.show(reading.snapshot(), selection);
            activity.show(reading, selection);
        }
    }
}
