package io.bucketpool.console.cli;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.words.NodeWords;
import io.bucketpool.internal.text.Words;
import org.jspecify.annotations.Nullable;

/** Drains a node, and waits until the pool has no connection to it, so that a script can go on to stop it. */
record NodeDrain(String node, double seconds) {
    private static final long POLL_MILLIS = 100;

    String run(Pool pool) {
        String begun = pool.drainNode(node);
        if (seconds == 0) {
            return begun;
        }
        long deadline = System.nanoTime() + (long) (seconds * 1e9);
        for (NodeSnapshot now = unlessEmpty(pool); now != null; now = unlessEmpty(pool)) {
            if (!NodeWords.takenOut(now)) {
                throw new Failure(Failure.Kind.REFUSED, "Node " + node + " was resumed before it was empty.");
            }
            if (System.nanoTime() - deadline > 0) {
                throw new Failure(
                        Failure.Kind.REFUSED,
                        "Node " + node + " is still draining, with " + Words.count(now.inUse(), "connection")
                                + " in use. The command holders shows by whom.");
            }
            pause();
        }
        return begun + " It is now empty.";
    }

    /** A node that has left {@code nodesFile} is forgotten once it is empty. */
    private @Nullable NodeSnapshot unlessEmpty(Pool pool) {
        return pool.read().snapshot().nodes().stream()
                .filter(any -> any.name().equals(node) && any.state() != NodeSnapshot.State.DRAINED)
                .findAny()
                .orElse(null);
    }

    private static void pause() {
        try {
            Thread.sleep(POLL_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure(Failure.Kind.UNREACHABLE, "Interrupted; the node goes on draining", e);
        }
    }
}
