package io.bucketpool.internal.permits;

/**
 * The three kinds of lock. They are interleaved, so that a member with a low limit reads a short range. Members of
 * different releases meet in one fleet, so this numbering is for good. The bell and the reservations lie above any
 * limit's range, where a release that does not know them never looks.
 */
enum LockKind {
    /** Each allows one connection. Only those below the limit are taken. */
    PERMITS(0),
    /** Each says that its holder wants one more permit. */
    TICKETS(1),
    /** One with the index n says that some member's limit is n. The index 0 says that the limits differ. */
    MARKS(2);

    /** Held while any member has a ticket, or the limits differ. It is far cheaper to ask for than a census. */
    static final int BELL = 1_000_000;

    private static final int RESERVATIONS = 2_000_000;
    private static final int KINDS = 3;

    private final int offset;

    LockKind(int offset) {
        this.offset = offset;
    }

    /** How many locks a member with this limit reads. */
    static int locksUpTo(int limit) {
        return KINDS * (limit + 1);
    }

    /** The lock that a member holds while it moves a permit from one of its sessions to the next. */
    static int reservationOf(int permit) {
        return RESERVATIONS + permit;
    }

    int lock(int index) {
        return KINDS * index + offset;
    }

    boolean has(int lock) {
        return lock % KINDS == offset;
    }
}
