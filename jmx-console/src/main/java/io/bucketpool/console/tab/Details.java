package io.bucketpool.console.tab;

import static java.util.function.Predicate.not;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.console.remote.BorrowAction;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.console.words.PoolWords;
import io.bucketpool.console.words.SlotWords;
import io.bucketpool.internal.diagnosis.Obstacle;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.awt.CardLayout;
import java.awt.Dimension;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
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
    private final CardLayout rows = new CardLayout();
    private final JPanel buttons = new JPanel(rows);
    private final JPanel panel;
    private @Nullable NodeSnapshot node;
    private @Nullable BucketSnapshot bucket;
    private @Nullable SlotSnapshot slot;

    Details(Controls controls) {
        this.controls = controls;
        Predicate<BucketSnapshot> active = selected -> selected.state() == BucketSnapshot.State.ACTIVE;
        pin = forBucket("Pin", active, (pool, selected) -> pool.pinBucket(selected.id(), !selected.pinned()));
        JPanel nodeButtons = Widgets.row(
                Widgets.label(" Node:"),
                button("Drain node…", () -> node, not(NodeWords::takenOut), this::drainNode),
                button("Resume node", () -> node, NodeWords::takenOut, this::resumeNode),
                button("Accept as primary…", () -> node, Details::mayBeAccepted, this::acceptPrimary));
        JPanel bucketButtons = Widgets.row(
                Widgets.label(" Bucket:"),
                forBucket(
                        "Promote",
                        active,
                        (pool, selected) -> pool.bucket(selected.id()).promote()),
                forBucket(
                        "Defragment",
                        not(BucketSnapshot::pinned),
                        (pool, selected) -> pool.bucket(selected.id()).defragment()),
                pin,
                button("Reclaim…", () -> bucket, active, this::reclaim));
        JPanel slotButtons = Widgets.row(
                Widgets.label(" Connection:"),
                button("Stack", () -> slot, BorrowAction.CANCEL::appliesTo, this::showStack),
                button("Cancel…", () -> slot, BorrowAction.CANCEL::appliesTo, this::cancel),
                button(
                        "Abort…",
                        () -> slot,
                        seen -> Obstacle.isHeld(seen) && !seen.borrowId().isEmpty(),
                        this::abort));
        text.setBorder(BorderFactory.createEmptyBorder(2, 8, 2, 8));
        text.setName("details");
        text.setOpaque(true);
        JScrollPane scroll = new JScrollPane(text);
        scroll.setPreferredSize(new Dimension(400, 54));
        scroll.setMinimumSize(new Dimension(0, 54));
        buttons.add(bucketButtons, "bucket");
        buttons.add(slotButtons, "slot");
        buttons.add(nodeButtons, "node");
        panel = Widgets.stack(scroll, buttons);
    }

    JPanel panel() {
        return panel;
    }

    void show(@Nullable PoolSnapshot snapshot, Selection selection) {
        bucket = snapshot == null ? null : selection.bucket(snapshot).orElse(null);
        slot = snapshot == null ? null : selection.slot(snapshot).orElse(null);
        pin.setText(bucket != null && bucket.pinned() ? "Unpin" : "Pin");
        node = snapshot == null ? null : selection.node(snapshot).orElse(null);
        rows.show(buttons, rowFor(selection));
        if (node != null) {
            Widgets.update(text, describe(node));
        } else if (bucket != null) {
            Widgets.update(text, slot == null ? describe(bucket) : describe(slot, bucket));
        } else if (selection.equals(Selection.NOTHING)) {
            boolean cluster = snapshot != null && NodeWords.isCluster(snapshot);
            Widgets.update(
                    text,
                    "Select " + (cluster ? "a node by its name, " : "")
                            + "a bucket by the start of its row, or a connection by its cell.");
        } else {
            Widgets.update(text, describeGone(selection));
        }
        controls.update();
    }

    private static String describeGone(Selection selection) {
        if (!selection.node().isEmpty()) {
            return "Node " + selection.node() + " is gone.";
        }
        return selection.connectionId() == 0
                ? "Bucket " + selection.bucketId() + " is gone."
                : "Connection " + selection.connectionId() + " is closed.";
    }

    private static String rowFor(Selection selection) {
        if (!selection.node().isEmpty()) {
            return "node";
        }
        return selection.connectionId() == 0 ? "bucket" : "slot";
    }

    private static String describe(NodeSnapshot node) {
        return "Node %s%s.%s\n%s open, %s in use; %s.%s"
                .formatted(
                        NodeWords.describe(node),
                        node.timeline().isEmpty() ? "" : "; timeline " + SafeText.message(node.timeline()),
                        node.reason().isEmpty() ? "" : "\nWhy: " + SafeText.message(node.reason()) + ".",
                        node.open(),
                        node.inUse(),
                        Words.count(node.borrows(), "borrow"),
                        node.lastError().isEmpty() ? "" : "\nIts last error was " + node.lastError());
    }

    private static String describe(BucketSnapshot bucket) {
        return "Bucket %s, %s%s%s.\n%s\n%s of %s in use, %s idle. Added %s ago; %s."
                .formatted(
                        PoolWords.label(bucket),
                        bucket.state() == BucketSnapshot.State.RECLAIMED
                                ? "reclaimed"
                                : "at position " + bucket.position(),
                        bucket.inWindow() ? ", in the reclaim window" : "",
                        bucket.pinned() ? ", pinned" : "",
                        bucket.verdict(),
                        bucket.inUse(),
                        bucket.slots().size(),
                        bucket.idle(),
                        Times.words(bucket.ageMillis()),
                        Words.count(bucket.borrows(), "borrow"));
    }

    private static String describe(SlotSnapshot slot, BucketSnapshot bucket) {
        String facts = "Connection %s in bucket %s, %s. Opened %s ago; %s.%s"
                .formatted(
                        slot.connectionId(),
                        PoolWords.label(bucket),
                        SlotWords.label(slot.state()),
                        Times.words(slot.ageMillis()),
                        Words.count(slot.uses(), "use"),
                        slot.remoteId().isEmpty() ? "" : " Database id " + slot.remoteId() + ".");
        if (!Obstacle.isHeld(slot)) {
            return facts;
        }
        return "%s\nHeld by %s for %s%s.%s%s\n%s"
                .formatted(
                        facts,
                        slot.holder(),
                        Times.words(slot.heldMillis()),
                        slot.caller().isEmpty() ? "" : ", in " + slot.caller(),
                        slot.retiring() ? " It closes on return." : "",
                        SlotWords.doing(slot).isEmpty()
                                ? ""
                                : "\nIt is " + SlotWords.doing(slot)
                                        + (slot.sql().isEmpty() ? "." : ": " + slot.sql()),
                        SlotWords.borrowedAt(slot));
    }

    /** The action gets what was selected at the click, though readings go on while it asks. */
    private <T> JButton button(String label, Supplier<@Nullable T> selected, Predicate<T> applies, Consumer<T> action) {
        Supplier<Optional<T>> seen = () -> Optional.ofNullable(selected.get());
        return controls.button(
                label,
                () -> seen.get().filter(applies).isPresent(),
                () -> seen.get().ifPresent(action));
    }

    private JButton forBucket(
            String verb, Predicate<BucketSnapshot> applies, BiFunction<Pool, BucketSnapshot, String> operation) {
        return button(verb, () -> bucket, applies, seen -> controls.run(verb, pool -> operation.apply(pool, seen)));
    }

    private void reclaim(BucketSnapshot selected) {
        controls.confirmAndRun(
                "Reclaim",
                "Reclaim bucket " + selected.id()
                        + "? It never lends again. Its idle connections close now, and its busy ones on return.",
                pool -> pool.bucket(selected.id()).reclaim());
    }

    private void drainNode(NodeSnapshot seen) {
        controls.confirmAndRun(
                "Drain",
                "Drain node " + seen.name()
                        + "? New borrows go to the other nodes, and its connections close as they come back.",
                pool -> pool.drainNode(seen.name()));
    }

    private void resumeNode(NodeSnapshot seen) {
        controls.run("Resume", pool -> pool.resumeNode(seen.name()));
    }

    /** A node that replicates from elsewhere may take writes too, and only the pool can tell. */
    private static boolean mayBeAccepted(NodeSnapshot node) {
        return NodeWords.answers(node)
                && (node.role() == NodeSnapshot.Role.PRIMARY || node.role() == NodeSnapshot.Role.REPLICA)
                && !NodeWords.truePrimary(node);
    }

    private void acceptPrimary(NodeSnapshot seen) {
        controls.confirmAndRun(
                "Accept",
                "Accept node " + seen.name() + " as the true primary? All writes go to it from now on, and the"
                        + " application no longer sees those that only another node has."
                        + (seen.reason().isEmpty()
                                ? ""
                                : "\n\nThe pool doubts it: " + SafeText.message(seen.reason()) + ".")
                        + "\n\nThis changes only this server. Do the same on every other that has the pool, or they"
                        + " may write to different nodes.",
                pool -> pool.node(seen.name()).acceptPrimary());
    }

    private void showStack(SlotSnapshot seen) {
        controls.askAndShow("The stack of " + seen.holder(), pool -> pool.stack(seen.connectionId()));
    }

    private void cancel(SlotSnapshot seen) {
        controls.confirmAndRun(
                "Cancel",
                "Cancel the statement on connection " + seen.borrowId() + "? " + seen.holder()
                        + " gets an error, and keeps the connection.",
                pool -> pool.cancel(BorrowId.parse(seen.borrowId())));
    }

    private void abort(SlotSnapshot seen) {
        controls.confirmAndRun(
                "Abort",
                "Abort connection " + seen.borrowId() + ", which " + seen.holder() + " has held for "
                        + Times.words(seen.heldMillis())
                        + "? Its uncommitted work is rolled back, and its borrower gets errors.",
                pool -> pool.abort(BorrowId.parse(seen.borrowId())));
    }
}
