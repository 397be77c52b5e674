package io.bucketpool.console.tab;

import static javax.swing.JSplitPane.HORIZONTAL_SPLIT;
import static javax.swing.JSplitPane.VERTICAL_SPLIT;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import java.awt.BorderLayout;
import java.awt.Dimension;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import javax.swing.DefaultComboBoxModel;
import javax.swing.JButton;
import javax.swing.JComboBox;
import javax.swing.JPanel;
import javax.swing.JSplitPane;
import javax.swing.JTabbedPane;
import javax.swing.Timer;
import org.jspecify.annotations.Nullable;

/** Lays the parts out, and hands each reading to them. */
final class BucketsTab implements BackgroundCalls.Listener {
    private static final int SILENCE_MILLIS = 5_000;

    private final BackgroundCalls calls;
    private final Controls controls;
    private final GroupsPanel groups;
    private final Details details;
    private final SettingsForm form;
    private final BucketMap map = new BucketMap(this::select);
    private final Lists lists = new Lists(this::select);
    private final HistoryPanel history = new HistoryPanel();
    private final JComboBox<String> chooser = Widgets.list(List.of());
    private final Banner banner = new Banner();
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
        groups = new GroupsPanel(controls);
        details = new Details(controls);
        form = new SettingsForm(controls);
        chooser.setPrototypeDisplayValue("a pool with a long name");
        chooser.addActionListener(event -> choose((String) chooser.getSelectedItem()));
        panel.add(Widgets.stack(toolbar(), banner.panel()), BorderLayout.NORTH);
        JSplitPane buckets = Widgets.split(VERTICAL_SPLIT, 1, map.withLegend(), details.panel());
        buckets.setPreferredSize(new Dimension(590, 290));
        buckets.setMinimumSize(new Dimension(360, 160));
        JTabbedPane pages = Widgets.literal(new JTabbedPane());
        pages.addTab("History", history.panel());
        pages.addTab("Settings", form.panel());
        lists.addTo(pages);
        pages.setPreferredSize(new Dimension(0, 250));
        JSplitPane present = Widgets.split(HORIZONTAL_SPLIT, 0.5, groups.panel(), buckets);
        panel.add(Widgets.split(VERTICAL_SPLIT, 0.5, present, pages));
        panel.add(controls.outcome, BorderLayout.SOUTH);
        banner.announce("Looking for pools…", "", false);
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
            banner.announce(
                    chosen == null ? "This JVM has no pools." : "Pool " + chosen + " has stopped.",
                    chosen == null ? "One will show here when it starts." : "It will show here if it starts again.",
                    true);
            return;
        }
        reading = latest;
        chosen = latest.snapshot().name();
        list(pools);
        controls.aimAt(chosen);
        banner.show(latest);
        groups.show(latest);
        history.add(System.currentTimeMillis(), latest.snapshot());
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

    @Override
    public void recalled(HistoryReading latest) {
        history.recall(System.currentTimeMillis(), latest);
    }

    @Override
    public void notRecalled(Failure failure) {
        history.complain("The history cannot be read: " + failure.getMessage());
    }

    private void lose(String why) {
        banner.announce(why, reading == null ? "" : "What is shown is the last reading.", true);
        map.setStale(true);
        controls.aimAt(null);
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
            banner.announce("Reading pool " + name + "…", "", false);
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
        groups.clear();
        history.clear();
        lists.clear();
    }

    void select(Selection next) {
        if (reading != null) {
            selection = next;
            map.show(reading.snapshot().buckets(), reading.snapshot().nodes(), selection);
            details.show(reading.snapshot(), selection);
            lists.show(reading, selection);
        }
    }
}
