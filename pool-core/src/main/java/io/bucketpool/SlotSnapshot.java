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
        String borrowedAt) {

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
