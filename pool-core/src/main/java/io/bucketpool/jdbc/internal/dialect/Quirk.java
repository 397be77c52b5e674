package io.bucketpool.jdbc.internal.dialect;

/** A way in which a driver differs from what the pool assumes of one that it does not know. */
public enum Quirk {
    /** Wrong passwords do not lock the account. */
    NEVER_LOCKS_ACCOUNTS,
    /** One statement's query timeout stays on the connection for all later ones. */
    SHARES_QUERY_TIMEOUT,
    /** Cancelling any one statement stops whichever is running. */
    ONE_CANCELS_ALL,
    /** An array arrives whole, so copying it costs no round trip. */
    ARRAYS_IN_MEMORY,
    /** A row arrives whole, so reading its plain values never waits for the network. */
    ROWS_IN_MEMORY,
    /** A rollback of nothing can take a round trip, and so is left out where it is sure to be needless. */
    PAYS_FOR_ROLLBACK,
    /** Under autocommit only SQL that says so opens a transaction, and whatever ends a transaction leaves no work. */
    PLAIN_TRANSACTIONS,
    /** It sends a commit or a rollback only if it has heard of a transaction, which a streamed result tells it last. */
    HEARS_OF_TRANSACTION_LATE,
    /** Switching autocommit takes no round trip. */
    AUTOCOMMIT_IS_LOCAL,
    /** A session that has not set its isolation follows the server's configuration when that is reloaded. */
    ISOLATION_FOLLOWS_SERVER,
    /** Before {@code execute} sends a write, it asks whether the session is read-only. {@code executeUpdate} does not. */
    ASKS_BEFORE_WRITING,
    /** {@code abort} may fail to release a thread that waits on a silent network. */
    ABORT_CAN_HANG;

    @SuppressWarnings("EnumOrdinal") // The bits are never stored.
    long bit() {
        return 1L << ordinal();
    }
}
