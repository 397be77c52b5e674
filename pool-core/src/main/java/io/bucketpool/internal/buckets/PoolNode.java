package io.bucketpool.internal.buckets;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.slot.Node;

/** A node with the rounds' own notes on it, which borrowers never read. It starts as the one node of a plain pool stays. */
public class PoolNode implements Guarded {
    public final Node node;

    /** Its connections in use, as {@code Usage} works them out. */
    @GuardedBy(HELD)
    public final Peak peak = new Peak();

    @GuardedBy(HELD)
    public long borrows;

    /** Whether it may have active buckets. */
    @GuardedBy(HELD)
    public boolean serving = true;

    /** It has yet to answer or to fail, so it may be about to serve. */
    @GuardedBy(HELD)
    public boolean unheard;

    /** Its connections are as good as lost, and must not keep another node from having theirs. */
    @GuardedBy(HELD)
    public boolean writtenOff;

    /** Its buckets' connections, from the start of the connect to the end of the close. */
    @GuardedBy(HELD)
    public int connections;

    protected PoolNode(Node node) {
        this.node = node;
    }
}
