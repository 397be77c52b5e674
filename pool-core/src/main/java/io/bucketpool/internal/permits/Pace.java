package io.bucketpool.internal.permits;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.SplittableRandom;

/**
 * Decides how often a member asks the database. A census is dear, since PostgreSQL lists all of its locks for one, so a
 * member that nobody needs anything of only listens for the {@linkplain LockKind#BELL bell}.
 *
 * <p>It does take a census now and then, because a member of the first release rings no bell. The periods are those of
 * the whole fleet, and each member does a part of the asking that is as large as its part of the permits. So the cost
 * does not grow with the fleet, and whoever has the most to give is the first to hear.
 */
final class Pace {
    private static final long ATTENTIVE = MILLISECONDS.toNanos(250);
    private static final long ATTENTIVE_IN_A_LARGE_FLEET = MILLISECONDS.toNanos(500);
    private static final int LARGE_FLEET = 32;

    private static final long FLEET_LISTENS = MILLISECONDS.toNanos(25);
    private static final long FLEET_COUNTS = SECONDS.toNanos(2);
    private static final long FLEET_COUNTS_WHILE_THE_BELL_RINGS = MILLISECONDS.toNanos(250);

    /** A member listens no more often than this while it has only its floor. */
    private static final long NOTHING_TO_SPARE = SECONDS.toNanos(1);

    /** However little a member holds, it does one part in this many of the asking. */
    private static final int SMALLEST_PART = 200;

    private final SplittableRandom chance;
    private boolean attentive = true;
    private boolean rings;
    private double parts = 1;
    private double phase = 1;
    private long countedAt;

    Pace(long session) {
        chance = new SplittableRandom(session);
    }

    /**
     * Notes a census.
     *
     * @param attends whether the member has a part in what is going on, and so takes a census at each visit
     * @param ringing whether the bell should be ringing
     */
    void counted(boolean attends, boolean ringing, int permits, int fleetUse, long now) {
        // Members that were woken together must not go on counting together.
        phase = attentive || !isCensusDue(now) ? chance.nextDouble() : 1;
        attentive = attends;
        rings |= ringing;
        countedAt = now;
        parts = permits == 0 ? SMALLEST_PART : Math.min(SMALLEST_PART, (double) fleetUse / permits);
    }

    /** The time until the next visit. */
    long period(int members, boolean hasSpare) {
        if (attentive) {
            return members > LARGE_FLEET ? ATTENTIVE_IN_A_LARGE_FLEET : ATTENTIVE;
        }
        return Math.max(hasSpare ? ATTENTIVE : NOTHING_TO_SPARE, (long) (parts * FLEET_LISTENS));
    }

    boolean isAttentive() {
        return attentive;
    }

    /** Notes whether the bell rings, and says whether that calls for a census. */
    boolean heard(boolean ringing, long now) {
        boolean began = ringing && !rings;
        rings = ringing;
        return began || isCensusDue(now);
    }

    private boolean isCensusDue(long now) {
        return now - countedAt >= (long) (phase * parts * (rings ? FLEET_COUNTS_WHILE_THE_BELL_RINGS : FLEET_COUNTS));
    }
}
