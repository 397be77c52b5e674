package io.bucketpool.internal.history;

import static io.bucketpool.internal.history.Measure.ARRIVALS_PER_SECOND;
import static io.bucketpool.internal.history.Measure.BORROWERS;
import static io.bucketpool.internal.history.Measure.FULL_BORROWS;
import static io.bucketpool.internal.history.Measure.FULL_CEILING_MILLIS;
import static io.bucketpool.internal.history.Measure.FULL_MILLIS;
import static io.bucketpool.internal.history.Measure.FULL_USE_MILLIS;
import static io.bucketpool.internal.history.Measure.IN_USE;
import static io.bucketpool.internal.history.Measure.STOPPED_MILLIS;

import java.util.ArrayList;
import java.util.List;

/** A run of steps in which the pool was full, as one step. The backlog after a stall thus counts with the stall. */
record Crowding(Step whole) {
    /** A pool that was full for less time shows nothing of its holds. */
    private static final long LEAST_MILLIS = 1_000;

    /** Holds that are so many times the usual one explain a full pool. */
    private static final double SLOWER = 1.5;

    /** A pool that stays full for so many times the length of a stop is too small all the same. */
    private static final int BACKLOG_LASTS = 10;

    /** The database has never been seen with more connections, so one piece of advice goes no further than this. */
    private static final int MOST_TIMES = 4;

    /** The backlog after an outage or a suspension says nothing of size, and is left out. */
    static List<Crowding> in(List<Step> steps) {
        List<Step> runs = new ArrayList<>();
        boolean goesOn = false;
        for (Step step : steps) {
            if (step.isTroubled()) {
                runs.add(goesOn ? runs.remove(runs.size() - 1).plus(step) : step);
            }
            goesOn = step.isTroubled();
        }
        return runs.stream()
                .filter(run -> run.get(FULL_MILLIS) >= LEAST_MILLIS)
                .filter(run ->
                        run.get(STOPPED_MILLIS) == 0 || run.get(STOPPED_MILLIS) * BACKLOG_LASTS < run.get(FULL_MILLIS))
                .map(Crowding::new)
                .toList();
    }

    /** The mean hold, by Little's law, which also sees the holds that never ended. Those that filled the pool count too. */
    long holdMicros() {
        return whole.get(FULL_USE_MILLIS) * 1_000 / Math.max(1, whole.get(FULL_BORROWS) + whole.get(IN_USE));
    }

    boolean isSlow(long usualHoldMicros) {
        return (double) holdMicros() >= SLOWER * (double) usualHoldMicros;
    }

    /**
     * One for each borrower, if the queue stayed short. A long queue says little, since it grows for as long as a shortage lasts, so
     * then it is enough for the busiest second. That is only a lower bound, since threads that wait ask for nothing new.
     */
    long needed(long usualHoldMicros) {
        long had = whole.get(FULL_CEILING_MILLIS) / whole.get(FULL_MILLIS);
        long borrowers = whole.get(BORROWERS);
        double hold = (double) Math.max(holdMicros(), usualHoldMicros) / 1e6;
        long notTurning = Math.max(0, had - whole.get(FULL_USE_MILLIS) / whole.get(FULL_MILLIS));
        long forArrivals = notTurning + (long) Math.ceil((double) whole.get(ARRIVALS_PER_SECOND) * hold);
        long needed = borrowers <= had + had / 2 ? borrowers : Math.min(borrowers, forArrivals);
        return Math.max(had + 1, Math.min(needed, had * MOST_TIMES));
    }

    boolean overlaps(long start, long end) {
        return start < whole.end() && end > whole.at();
    }
}
