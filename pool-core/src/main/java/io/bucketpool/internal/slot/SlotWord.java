package io.bucketpool.internal.slot;

import io.bucketpool.CloseReason;
import org.jspecify.annotations.Nullable;

/**
 * The layout of the one word that decides who owns a {@link Slot}.
 *
 * <pre>
 *  63 .. 11       10         9         8           7 .. 3    2 .. 0
 *  lease number   shielded   aborted   reclaimed   retired   state
 * </pre>
 *
 * <p><i>Reclaimed</i> and <i>retired</i> both close the connection when its owner lets go. Defragmentation can take
 * back the first; the second, which holds one of up to 31 reasons, is for good. An idle slot carries neither, since marking one
 * makes it {@code CLOSING} in the same step.
 */
@SuppressWarnings("EnumOrdinal") // The word never leaves the process.
public final class SlotWord {
    public static final int EMPTY = 0;
    public static final int CONNECTING = 1;
    public static final int IDLE = 2;
    public static final int LENT = 3;
    /** Given back, and being reset on the borrower's thread. */
    public static final int RESETTING = 4;

    public static final int CHECKING = 5;
    /** Held for an instant by a move. */
    static final int RESERVED = 6;
    /** Final. The connection now belongs to upkeep, which closes it. */
    public static final int CLOSING = 7;

    static final long RECLAIMED = 1 << 8;
    public static final long ABORTED = 1 << 9;
    public static final long SHIELDED = 1 << 10;
    private static final int LEASE_SHIFT = 11;
    static final long ONE_LEASE = 1 << LEASE_SHIFT;

    private static final long STATE = 7;
    private static final int RETIRED_SHIFT = 3;
    private static final long RETIRED = 31 << RETIRED_SHIFT;
    private static final CloseReason[] REASONS = CloseReason.values();

    private SlotWord() {}

    public static int state(long word) {
        return (int) (word & STATE);
    }

    static long withState(long word, int state) {
        return (word & ~STATE) | state;
    }

    public static long leaseNumber(long word) {
        return word >>> LEASE_SHIFT;
    }

    public static boolean isLentUnder(long word, long leaseNumber) {
        return state(word) == LENT && leaseNumber(word) == leaseNumber;
    }

    public static boolean isBusy(long word) {
        return state(word) == LENT || state(word) == RESETTING;
    }

    public static boolean isRetired(long word) {
        return (word & RETIRED) != 0;
    }

    public static boolean isReclaimed(long word) {
        return (word & RECLAIMED) != 0;
    }

    public static boolean isLeaving(long word) {
        return (word & (RETIRED | RECLAIMED)) != 0;
    }

    /** The first reason stands, unless the connection then breaks: a broken one must not be reset. */
    static long retired(long word, CloseReason reason) {
        if (isRetired(word) && reason != CloseReason.BROKEN) {
            return word;
        }
        return (word & ~RETIRED) | (long) (reason.ordinal() + 1) << RETIRED_SHIFT;
    }

    public static @Nullable CloseReason retiredFor(long word) {
        return isRetired(word) ? REASONS[(int) ((word & RETIRED) >> RETIRED_SHIFT) - 1] : null;
    }

    /** The word once its owner has let go. */
    static long released(long word) {
        return withState(word & ~SHIELDED, isLeaving(word) ? CLOSING : IDLE);
    }
}
