package io.bucketpool.internal.spi;

import io.bucketpool.Setting;

/**
 * How many connections a pool may have, and why.
 *
 * @param connections the most that it can lend at once under its settings
 * @param limitedBy {@code maxPoolSize}, or else the {@code connectionLimit} or {@code sharedLimit} that allows fewer
 * @param advice what to raise so that the pool can reach {@code maxPoolSize}, in a sentence; empty if it can already
 * @param lendable how many its limits allow right now. That is fewer while a fleet grants less, or while connections that are
 *     on their way out take up {@code connectionLimit}
 * @param reason why it cannot lend more than that, as a clause
 */
public record Ceiling(int connections, Setting limitedBy, String advice, int lendable, String reason) {
    /** With nothing holding the pool below it. */
    public Ceiling(int connections, Setting limitedBy, String advice) {
        this(connections, limitedBy, advice, connections, limitedBy.key() + " allows " + connections);
    }

    /** The same, with the pool held to so many for now. */
    public Ceiling heldTo(int present, String why) {
        return new Ceiling(connections, limitedBy, advice, Math.min(lendable, present), why);
    }
}
