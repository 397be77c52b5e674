package io.bucketpool;

/**
 * A slot and its connection at one moment. What does not apply is 0 or empty.
 *
 * @param connectionId unique in the pool, from 1; it stays with a connection that is moved
 * @param remoteId the other end's id for the connection, where the connector knows it
 * @param uses how many times the connection has been lent
 * @param retiring whether the connection closes on return
 * @param holder the thread that borrowed it
 * @param borrowedAt the borrower's stack, while {@code leakThresholdMillis} is set
 * @param activity what the borrower is doing
 * @param activityMillis for how long it has been doing that
 * @param sql its present or last statement, with each literal masked
 * @param borrowId names this one borrow for the console's {@code abort} and {@code cancel},
 *     such as {@code 17.4032}; empty until the borrower has taken the connection over
 * @param caller the {@linkplain CallerSnapshot#name name} of the code that borrowed it, where that is known
 */
public record SlotSnapshot(
        State state,
        long connectionId,
        String remoteId,
        long ageMillis,
        long uses,
        boolean retiring,
        String holder,
        long heldMillis,
        String borrowedAt,
        Activity activity,
        long activityMillis,
        String sql,
        String borrowId,
        String caller) {

    /** What a borrower is doing with its connection. */
    public enum Activity {
        /** There is no borrower, or this is not a JDBC pool. */
        NONE,
        IDLE,
        /** Idle, with work that is not committed. */
        IN_TRANSACTION,
        RUNNING
    }

    /** What a slot is doing. */
    public enum State {
        EMPTY,
        CONNECTING,
        IDLE,
        /** Idle, and being validated. */
        CHECKING,
        IN_USE,
        /** In use for {@code reclaimDelayMillis} or longer. */
        LONG_HELD,
        CLOSING
    }
}
