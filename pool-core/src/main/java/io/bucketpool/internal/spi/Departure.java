package io.bucketpool.internal.spi;

/**
 * A node that has left {@code nodesFile} and has no connection left, but may hold an XA branch in doubt. The pool keeps it until
 * recovery lets it go. A node that is listed again and leaves again has a new one, so an answer cannot come too late.
 */
public final class Departure {
    public final String node;

    private volatile String keptBecause = "it has yet to be asked for its XA branches";

    public Departure(String node) {
        this.node = node;
    }

    /** Gives operators the reason, as a clause. An empty one lets the node go. */
    public void keepBecause(String reason) {
        keptBecause = reason;
    }

    /** Empty once it may go. */
    public String keptBecause() {
        return keptBecause;
    }
}
