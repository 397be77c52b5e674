package io.bucketpool.console.tab;

import static java.util.stream.Collectors.joining;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.BorrowAction;
import io.bucketpool.console.words.CallerWords;
import io.bucketpool.console.words.Diagnosis;
import io.bucketpool.internal.diagnosis.HeldGroup;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Words;
import java.awt.BorderLayout;
import java.awt.Color;
import java.util.List;
import java.util.stream.Stream;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JPanel;
import javax.swing.JTextArea;
import org.jspecify.annotations.Nullable;

/** One group of holders, and what can be done about it. A button acts on the borrows that were shown at the click, unless they have moved on. */
final class GroupCard {
    private final Controls controls;
    private final JTextArea summary = Widgets.paragraph();
    private final JTextArea sql = Widgets.paragraph();
    private final JTextArea callers = Widgets.paragraph();
    private final JButton cancel;
    private final JButton abort;
    private final Column panel;
    private @Nullable HeldGroup group;

    /** What {@code callerLimits} takes for each of the group's callers. */
    private List<String> methods = List.of();

    private int fairLimit;

    GroupCard(Controls controls) {
        this.controls = controls;
        JButton limit = controls.button(
                "Limit caller…", () -> !methods.isEmpty(), () -> controls.limitCaller(methods, fairLimit));
        cancel = button(BorrowAction.CANCEL);
        abort = button(BorrowAction.ABORT);
        summary.setFont(Widgets.BOLD);
        sql.setFont(Widgets.CODE);
        sql.setBorder(BorderFactory.createEmptyBorder(2, 0, 0, 4));
        callers.setBorder(BorderFactory.createEmptyBorder(2, 0, 0, 0));
        Stream.of(summary, sql, callers).forEach(text -> text.setName("groups"));
        JPanel buttons = Widgets.row(limit, cancel, abort);
        buttons.setBackground(Color.WHITE);
        JPanel bottom = new JPanel(new BorderLayout());
        bottom.setBackground(Color.WHITE);
        bottom.add(callers);
        bottom.add(buttons, BorderLayout.EAST);
        panel = new Column(summary, sql, bottom);
    }

    JPanel panel() {
        return panel;
    }

    void show(HeldGroup latest, PoolSnapshot pool) {
        group = latest;
        methods = latest.callers().stream()
                .flatMap(name -> pool.callers().callers().stream()
                        .filter(caller ->
                                caller.name().equals(name) && !caller.frames().isEmpty()))
                .map(CallerSnapshot::method)
                .distinct()
                .toList();
        fairLimit = CallerWords.fairLimit(pool);
        Widgets.update(summary, latest.summary());
        Widgets.update(sql, SafeText.message(latest.sql()));
        Widgets.update(callers, SafeText.message(latest.borrowedBy()));
        sql.setVisible(!latest.sql().isEmpty());
        cancel.setText("Cancel " + latest.slots().size() + "…");
        abort.setText("Abort " + latest.slots().size() + "…");
        boolean stuck = latest.slots().stream().anyMatch(slot -> slot.heldMillis() >= Diagnosis.STUCK_MILLIS);
        panel.setBorder(BorderFactory.createCompoundBorder(
                BorderFactory.createEmptyBorder(2, 8, 4, 0),
                BorderFactory.createCompoundBorder(
                        BorderFactory.createMatteBorder(0, 4, 0, 0, stuck ? Widgets.ORANGE : Widgets.BLUE),
                        BorderFactory.createEmptyBorder(0, 8, 0, 0))));
        panel.setVisible(true);
    }

    void hide() {
        group = null;
        methods = List.of();
        Stream.of(summary, sql, callers).forEach(text -> Widgets.update(text, ""));
        panel.setVisible(false);
    }

    private JButton button(BorrowAction action) {
        return controls.button("", () -> group != null && action.appliesTo(group.longest()), () -> {
            if (group != null) {
                end(action, group);
            }
        });
    }

    private void end(BorrowAction action, HeldGroup seen) {
        boolean cancels = action == BorrowAction.CANCEL;
        String noun = cancels ? "statement" : "connection";
        int count = seen.slots().size();
        String consequence = cancels
                ? "Each borrower gets an error, and keeps its connection."
                : "Uncommitted work is rolled back, and each borrower gets errors.";
        String verb = cancels ? "Cancel" : "Abort";
        controls.confirmAndRun(
                verb,
                Stream.of(verb + " " + Words.count(count, noun) + "? " + consequence, seen.sql(), seen.borrowedBy())
                        .filter(part -> !part.isEmpty())
                        .map(SafeText::message)
                        .collect(joining("\n\n")),
                pool -> {
                    int ended = action.applyToGroup(
                            pool, seen.unchangedIn(pool.read().snapshot()), line -> {});
                    return (cancels ? "Cancelled " : "Aborted ") + Words.count(ended, noun) + "."
                            + (ended == count ? "" : " " + (count - ended) + " had finished already.");
                });
    }
}
