package io.bucketpool.internal.fleet;

/**
 * The three kinds of lock. They are interleaved, so that a member with a low limit reads a short range. Members of
 * different releases meet in one fleet, so this numbering is for good.
 */
enum Bank {
    /** Each allows one connection. Only those below the limit are taken. */
    PERMITS(0),
    /** Each says that its holder wants one more permit. */
    TICKETS(1),
    /** One with the index n says that some member's limit is n. The index 0 says that the limits differ. */
    MARKS(2);

    private static final int BANKS = 3;

    private final int offset;

    Bank(int offset) {
        this.offset = offset;
    }

    /** How many locks a member with this limit reads. */
    static int locksUpTo(int limit) {
        return BANKS * (limit + 1);
    }

    int lock(int index) {
        return BANKS * index + offset;
    }

    boolean has(int lock) {
        return lock % BANKS == offset;
    }
}
