package io.bucketpool;

import java.util.Map;

/**
 * Something that happened in a pool.
 *
 * @param sequence counts up from 1 in each pool
 * @param epochMillis the wall-clock time, for display only
 * @param message one line for an operator
 * @param details facts for programs, under the keys that each {@link Kind} names
 */
public record PoolEvent(long sequence, long epochMillis, Kind kind, String message, Map<String, String> details) {

    /** The kinds of event. Later releases may add more. In a pool with nodes, a bucket's events have {@code node} too. */
    public enum Kind {
        /** The pool has gained a bucket. Detail: {@code bucket}. */
        BUCKET_ADDED,
        /** A bucket has stopped lending. Detail: {@code bucket}. */
        BUCKET_RECLAIMED,
        /** A bucket is gone. Detail: {@code bucket}. */
        BUCKET_DESTROYED,
        /** A bucket has moved down. Detail: {@code bucket}. */
        BUCKET_PROMOTED,
        /** Busy connections were moved to lower buckets. */
        DEFRAGMENTED,
        /** A live setting has changed. Details: {@code setting}, {@code oldValue}, {@code newValue}, and any {@code user}. */
        SETTING_CHANGED,
        /** An operator has acted on the pool, a bucket, a node or a connection. Detail: {@code user}, if one is known. */
        OPERATION,
        /** Borrows are timing out, or being refused. */
        EXHAUSTED,
        /** Some code borrows while it is using another connection, or such borrows have stalled. */
        NESTED_BORROW,
        /**
         * A connection has been held past {@code leakThresholdMillis}, or aborted at {@code leakAbortMillis}. Details:
         * {@code connection}, {@code borrow}, {@code stack}.
         */
        LEAK,
        /** Connects have begun to fail. */
        OUTAGE,
        /** Connects work again. */
        RECOVERED,
        /** Connections keep being closed on return, as when {@code returnSql} fails. */
        RETURNS_FAILING,
        /** A node has begun to serve or to stand by. Detail: {@code node}. */
        NODE_UP,
        /** A node is silent or down. Detail: {@code node}. */
        NODE_DOWN,
        /** A drained node has no connection left, or one that has left {@code nodesFile} is forgotten. Detail: {@code node}. */
        NODE_DRAINED,
        /** A change to {@code nodesFile} has been applied. Details: {@code setting}, {@code oldValue}, {@code newValue}. */
        NODES_CHANGED,
        /** The pool has moved to another primary. Detail: {@code node}, the new one. */
        FAILOVER,
        /** A second node claims to be writable. Detail: {@code node}, the one that is not used. */
        TWO_PRIMARIES,
        /** The pool cannot coordinate its {@code sharedLimit}, or its members disagree on it. */
        SHARED_LIMIT
    }
}
