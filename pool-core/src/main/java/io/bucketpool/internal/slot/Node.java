package io.bucketpool.internal.slot;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * The server that a connection leads to, as borrowers see it. A pool without {@code nodes} has one, with no name.
 *
 * <p>Any thread may raise a doubt about a node, by counting it. Upkeep notes the counts, asks the node how it is, and
 * vouches for the counts that it noted. So a doubt that is raised during the question outlasts the answer.
 */
public final class Node {
    /** Rises with each node that a pool is given. */
    public final int number;

    public final String name;

    /** When one of its connections last passed a check. */
    public volatile long checkedAt = Long.MIN_VALUE;

    /** A connection that was last checked at a lower count is suspect. */
    private final AtomicInteger fatalErrors = new AtomicInteger();

    private final AtomicInteger refusedWrites = new AtomicInteger();
    private volatile Doubts vouchedFor = new Doubts(0, 0);

    /** The counts at one moment. */
    public record Doubts(int fatalErrors, int refusedWrites) {}

    public Node(int number, String name) {
        this.number = number;
        this.name = name;
    }

    public boolean isNamed() {
        return !name.isEmpty();
    }

    /** For a message, such as {@code " to node a"}. Empty for the node with no name. */
    public String after(String preposition) {
        return isNamed() ? " " + preposition + " node " + name : "";
    }

    public int fatalErrors() {
        return fatalErrors.get();
    }

    public void suspect() {
        fatalErrors.incrementAndGet();
    }

    /** As {@link #suspect}, unless there has been a fatal error since the count was {@code seen}. */
    public void suspectIfNews(int seen) {
        fatalErrors.compareAndSet(seen, seen + 1);
    }

    public void refusedWrite() {
        refusedWrites.incrementAndGet();
    }

    public Doubts doubts() {
        return new Doubts(fatalErrors.get(), refusedWrites.get());
    }

    public void vouchFor(Doubts answered) {
        vouchedFor = answered;
    }

    /** Whether other nodes are to be preferred. */
    public boolean isInDoubt() {
        return fatalErrors.get() != vouchedFor.fatalErrors() || mayBeDemoted();
    }

    /** Whether borrowers had better wait than be given this node. */
    boolean mayBeDemoted() {
        return refusedWrites.get() != vouchedFor.refusedWrites();
    }
}
