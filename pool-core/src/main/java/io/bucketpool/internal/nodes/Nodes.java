package io.bucketpool.internal.nodes;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolSettings;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.buckets.PoolNode;
import io.bucketpool.internal.spi.NodeReport;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The servers that a pool connects to: {@link OneNode}, or a cluster. No other part of the engine asks which it is. */
public interface Nodes extends Guarded {
    /** Acts on what the nodes have said, and on their silence. */
    @GuardedBy(HELD)
    void follow(long now);

    /** Starts the visits that are due, and stops the watches that are not needed. Returns when to look again. */
    @GuardedBy(HELD)
    long watch(long now);

    /** Whether a control connection is open or wanted. */
    @GuardedBy(HELD)
    boolean isWatching();

    /** The pool has closed, and waits for no connection any more. */
    @GuardedBy(HELD)
    void abandon();

    /** Whether its buckets may connect now. */
    @GuardedBy(HELD)
    boolean takesConnects(PoolNode node);

    /** Whether a new connection, which has reached this, may be lent. */
    @GuardedBy(HELD)
    boolean admits(PoolNode node, NodeReport reached);

    /** Whether it is known to be where writes belong, so that its connections must go when another server is. */
    @GuardedBy(HELD)
    boolean isForWrites(PoolNode node);

    /** Why connects are failing, unless some node takes them, or may be about to. */
    @GuardedBy(HELD)
    @Nullable
    Throwable connectFailure();

    /** Says that a connection outside the buckets has logged in as the pool does. */
    @GuardedBy(HELD)
    void loginWorked();

    /** Refuses settings that these nodes cannot work with. */
    @GuardedBy(HELD)
    void check(PoolSettings settings);

    /** The node that an operator means. A name that the pool lacks is an {@link IllegalArgumentException}. */
    @GuardedBy(HELD)
    Named named(String name);

    /** Those that have names. */
    @GuardedBy(HELD)
    List<NodeReading> read();

    /** Why {@code nodesFile} is not obeyed, or an empty string. */
    @GuardedBy(HELD)
    String problem();

    /** Whether only a node that takes writes may serve. */
    @GuardedBy(HELD)
    boolean needsPrimary();

    /** What an operator can do to a node. Each returns what it did. */
    interface Named {
        @GuardedBy(HELD)
        String drain();

        @GuardedBy(HELD)
        String resume();

        @GuardedBy(HELD)
        String acceptAsPrimary(long now);
    }
}
