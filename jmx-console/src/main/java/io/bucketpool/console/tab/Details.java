package io.bucketpool.console.tab;

import static java.util.Objects.requireNonNull;

import io.bucketpool.console.remote.Bucket;
import io.bucketpool.console.remote.Node;
import io.bucketpool.console.remote.Slot;
import io.bucketpool.console.remote.Snapshot;
import io.bucketpool.console.remote.Words;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.awt.Dimension;
import java.util.function.Consumer;
import java.util.function.Predicate;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTextArea;
import org.jspecify.annotations.Nullable;

/** What is known of the selected node, bucket or connection, and what can be done to it. */
final class Details {
    private final Controls controls;
    private final JTextArea text = Widgets.paragraph();
    private final JButton pin;
    private final JPanel buttons;
    private final JPanel nodeButtons;
    private final JPanel panel;
    private @Nullable Node node;
    private @Nullable Bucket bucket;
    private @Nullable Slot slot;

    /** What the Stack button fetched, and for which connection and lease. */
    private @Nullable Stack stack;

    private record Stack(long connectionId, long uses, String frames) {}

    Details(Controls controls) {
        this.controls = controls;
        Predicate<Bucket> active = selected -> !selected.reclaimed();
        pin = forBucket(
                "Pin",
                active,
                selected -> controls.run("Pin", pool -> pool.pinBucket(selected.id(), !selected.pinned())));
        nodeButtons = Widgets.row(
                Widgets.label(" Node:"),
                controls.button("Drain node…", () -> node != null && !node.takenOut(), this::drainNode),
                controls.button("Resume node", () -> node != null && node.takenOut(), this::resumeNode),
                controls.button("Accept as primary…", this::mayBeAccepted, this::acceptPrimary));
        buttons = Widgets.row(
                Widgets.label(" Bucket:"),
                forBucket(
                        "Promote",
                        active,
                        selected -> controls.run("Promote", pool -> pool.promoteBucket(selected.id()))),
                forBucket(
                        "Defragment",
                        selected -> !selected.pinned(),
                        selected -> controls.run("Defragment", pool -> pool.defragmentBucket(selected.id()))),
                pin,
                forBucket("Reclaim…", active, this::reclaim),
                Widgets.label("  Connection:"),
                controls.button("Stack", this::isRunning, this::showStack),
                controls.button("Cancel…", this::isRunning, this::cancel),
                controls.button(
                        "Abort…",
                        () -> slot != null && slot.held() && !slot.borrowId().isEmpty(),
                        this::abort));
        text.setBorder(BorderFactory.createEmptyBorder(4, 8, 4, 8));
        text.setName("details");
        text.setOpaque(true);
        JScrollPane scroll = new JScrollPane(text);
        scroll.setPreferredSize(new Dimension(400, 84));
        panel = Widgets.stack(scroll, Widgets.stack(buttons, nodeButtons));
    }

    JPanel panel() {
        return panel;
    }

    void show(@Nullable Snapshot snapshot, Selection selection) {
        bucket = snapshot == null ? null : selection.bucket(snapshot).orElse(null);
        slot = snapshot == null ? null : selection.slot(snapshot).orElse(null);
        pin.setText(bucket != null && bucket.pinned() ? "Unpin" : "Pin");
        node = snapshot == null ? null : selection.node(snapshot).orElse(null);
        nodeButtons.setVisible(node != null);
        buttons.setVisible(node == null);
        if (node != null) {
            Widgets.update(text, describe(node));
        } else if (bucket != null) {
            Widgets.update(text, slot == null ? describe(bucket) : describe(slot, bucket));
        } else if (selection.equals(Selection.NOTHING)) {
            boolean cluster = snapshot != null && !snapshot.nodes().isEmpty();
            Widgets.update(
                    text,
                    "Select " + (cluster ? "a node by its name, " : "")
                            + "a bucket by its id, or a connection by its cell.");
        } else {
            Widgets.update(
                    text,
                    selection.connectionId() == 0
                            ? "Bucket " + selection.bucketId() + " is gone."
                            : "Connection " + selection.connectionId() + " is closed.");
        }
        controls.update();
    }

    private static String describe(Node node) {
        return "Node %s%s.%s\n%s open, %s in use; %s.%s"
                .formatted(
                        node.describe(),
                        node.timeline().isEmpty() ? "" : "; timeline " + SafeText.message(node.timeline()),
                        node.reason().isEmpty() ? "" : "\nWhy: " + SafeText.message(node.reason()) + ".",
                        node.open(),
                        node.inUse(),
                        Words.count(node.borrows(), "borrow"),
                        node.lastError().isEmpty() ? "" : "\nIts last error was " + node.lastError());
    }

    private static String describe(Bucket bucket) {
        return "Bucket %s, %s%s%s.\n%s\n%s of %s in use, %s idle. Added %s ago; %s."
                .formatted(
                        bucket.label(),
                        bucket.reclaimed() ? "reclaimed" : "at position " + bucket.position(),
                        bucket.inWindow() ? ", in the reclaim window" : "",
                        bucket.pinned() ? ", pinned" : "",
                        bucket.verdict(),
                        bucket.inUse(),
                        bucket.slots().size(),
                        bucket.idle(),
                        Times.words(bucket.ageMillis()),
                        Words.count(bucket.borrows(), "borrow"));
    }

    private String describe(Slot slot, Bucket bucket) {
        String facts = "Connection %s in bucket %s, %s. Opened %s ago; %s.%s"
                .formatted(
                        slot.connectionId(),
                        bucket.label(),
                        slot.state().label(),
                        Times.words(slot.ageMillis()),
                        Words.count(slot.uses(), "use"),
                        slot.remoteId().isEmpty() ? "" : " Database id " + slot.remoteId() + ".");
        if (!slot.held()) {
            return facts;
        }
        boolean asked = stack != null && stack.connectionId() == slot.connectionId() && stack.uses() == slot.uses();
        return "%s\nHeld by %s for %s.%s%s\n%s"
                .formatted(
                        facts,
                        slot.holder(),
                        Times.words(slot.heldMillis()),
                        slot.retiring() ? " It closes on return." : "",
                        slot.doing().isEmpty()
                                ? ""
                                : "\nIt is " + slot.doing() + (slot.sql().isEmpty() ? "." : ": " + slot.sql()),
                        asked
                                ? "When you asked, it was:\n"
                                        + requireNonNull(stack).frames()
                                : slot.stack());
    }

    private JButton forBucket(String label, Predicate<Bucket> applies, Consumer<Bucket> action) {
        return controls.button(label, () -> bucket != null && applies.test(bucket), () -> {
            if (bucket != null) {
                action.accept(bucket);
            }
        });
    }

    private void reclaim(Bucket selected) {
        controls.confirmAndRun(
                "Reclaim",
                "Reclaim bucket " + selected.id()
                        + "? It never lends again. Its idle connections close now, and its busy ones on return.",
                pool -> pool.reclaimBucket(selected.id()));
    }

    private void drainNode() {
        Node seen = node;
        if (seen != null) {
            controls.confirmAndRun(
                    "Drain",
                    "Drain node " + seen.name()
                            + "? New borrows go to the other nodes, and its connections close as they come back.",
                    pool -> pool.drainNode(seen.name()));
        }
    }

    private void resumeNode() {
        Node seen = node;
        if (seen != null) {
            controls.run("Resume", pool -> pool.resumeNode(seen.name()));
        }
    }

    /** A node that replicates from elsewhere may take writes too, and only the pool can tell. */
    private boolean mayBeAccepted() {
        return node != null && node.answers() && node.role().matches("PRIMARY|REPLICA") && !node.truePrimary();
    }

    private void acceptPrimary() {
        Node seen = node;
        if (seen != null) {
            controls.confirmAndRun(
                    "Accept",
                    "Accept node " + seen.name() + " as the true primary? All writes go to it from now on, and the"
                            + " application no longer sees those that only another node has."
                            + (seen.reason().isEmpty()
                                    ? ""
                                    : "\n\nThe pool doubts it: " + SafeText.message(seen.reason()) + ".")
                            + "\n\nThis changes only this server. Do the same on every other that has the pool, or they"
                            + " may write to different nodes.",
                    pool -> pool.acceptPrimary(seen.name()));
        }
    }

    private boolean isRunning() {
        return slot != null && slot.running() && !slot.borrowId().isEmpty();
    }

    private void showStack() {
        Slot seen = slot;
        Bucket place = bucket;
        if (seen != null && place != null) {
            controls.ask(
                    pool -> pool.stack(seen.connectionId()),
                    frames -> {
                        stack = new Stack(seen.connectionId(), seen.uses(), frames);
                        Widgets.update(text, describe(seen, place));
                    },
                    failure -> {});
        }
    }

    private void cancel() {
        Slot seen = slot;
        if (seen != null) {
            controls.confirmAndRun(
                    "Cancel",
                    "Cancel the statement on connection " + seen.name() + "? " + seen.holder()
                            + " gets an error, and keeps the connection.",
                    pool -> pool.cancel(BorrowId.parse(seen.borrowId())));
        }
    }

    private void abort() {
        Slot seen = slot;
        if (seen != null) {
            controls.confirmAndRun(
                    "Abort",
                    "Abort connection " + seen.name() + ", which " + seen.holder() + " has held for "
                            + Times.words(seen.heldMillis())
                            + "? Its uncommitted work is rolled back, and its borrower gets errors.",
                    pool -> pool.abort(BorrowId.parse(seen.borrowId())));
        }
    }
}
