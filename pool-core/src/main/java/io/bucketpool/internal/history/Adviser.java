package io.bucketpool.internal.history;

import static io.bucketpool.internal.history.Measure.ARRIVALS_PER_SECOND;
import static io.bucketpool.internal.history.Measure.BORROWS;
import static io.bucketpool.internal.history.Measure.FULL_MILLIS;
import static io.bucketpool.internal.history.Measure.HELD_MICROS;
import static io.bucketpool.internal.history.Measure.HOLDS;
import static io.bucketpool.internal.history.Measure.IN_USE;
import static io.bucketpool.internal.history.Measure.LULL_MILLIS;
import static io.bucketpool.internal.history.Measure.MAXIMUM;
import static io.bucketpool.internal.history.Measure.REOPENED;
import static io.bucketpool.internal.history.Measure.WAITING;
import static io.bucketpool.internal.text.Words.count;
import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.history.SizeAdvice.Verdict;
import io.bucketpool.internal.text.Times;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Works out a {@link SizeAdvice}. docs/history.md gives the rules to operators. */
public final class Adviser {
    private static final long LEAST_HISTORY = HOURS.toMillis(1);
    private static final long LEAST_BORROWS = 100;
    /** A week, less some time for restarts. */
    private static final long WHOLE_WEEK = PoolHistory.WEEK - HOURS.toMillis(6);

    private static final long REOPENED_IN_AN_HOUR = 4;

    private final PoolHistory history;
    private final Setup setup;
    private final long observed;
    private final long usualHold;
    private final List<Crowding> slow = new ArrayList<>();
    private final List<Crowding> tooFew = new ArrayList<>();
    private final List<String> findings = new ArrayList<>();
    private final List<String> changes = new ArrayList<>();

    private Adviser(PoolHistory history) {
        this.history = history;
        this.setup = history.setup();
        this.observed = Retention.length(history.steps());
        this.usualHold = usualHoldMicros(history.steps());
        Crowding.in(history.steps()).forEach(crowding -> (crowding.isSlow(usualHold) ? slow : tooFew).add(crowding));
    }

    public static SizeAdvice advise(PoolHistory history) {
        return new Adviser(history).advise();
    }

    private SizeAdvice advise() {
        if (observed < LEAST_HISTORY || history.overall(BORROWS) < LEAST_BORROWS || setup.maximum() == 0) {
            return unknown("There is too little history to advise on size. It has %s and %s, and needs %s and %s."
                    .formatted(
                            Times.words(observed),
                            count(history.overall(BORROWS), "borrow"),
                            Times.words(LEAST_HISTORY),
                            LEAST_BORROWS));
        } else if (usualHold == 0) {
            return unknown(
                    "The pool was full whenever it was used, so its history cannot tell too few connections from a"
                            + " slow database. Try one more bucket, and see whether more borrows are served.");
        }
        long least = tooFew.stream()
                .mapToLong(crowding -> crowding.needed(usualHold))
                .max()
                .orElse(0);
        long peak = peakWithoutSlowness();
        int needed = least > setup.maximum()
                ? inBuckets(least)
                : Math.min(setup.maximum(), inBuckets(Math.max(least, peak)));
        Verdict verdict = least > setup.maximum() ? raise(needed) : keepOrLower(needed, peak);
        if (!slow.isEmpty()) {
            findings.add(verdict == Verdict.SLOW ? 0 : findings.size(), slowness());
        }
        adviseOnDelay();
        return new SizeAdvice(
                verdict,
                needed,
                List.copyOf(findings),
                changes.isEmpty()
                        ? ""
                        : "console set " + Words.forAShell(history.pool()) + " " + String.join(" ", changes)
                                + " --save");
    }

    private static SizeAdvice unknown(String why) {
        return new SizeAdvice(Verdict.TOO_LITTLE_HISTORY, 0, List.of(why), "");
    }

    private Verdict raise(int needed) {
        Step worst = tooFew.stream()
                .max(comparingLong(crowding -> crowding.needed(usualHold)))
                .orElseThrow()
                .whole();
        findings.add("The pool had too few connections. It needed at least %s, and its maximum is %s."
                .formatted(needed, setup.maximum()));
        findings.add(("It was full %s, while the database kept its pace. From %s, up to %s borrowers came in a"
                        + " second and up to %s waited. Each held a connection for %s, where %s is usual.")
                .formatted(
                        howOften(tooFew),
                        Words.dateAndTime(worst.at()),
                        worst.get(ARRIVALS_PER_SECOND),
                        worst.get(WAITING),
                        Words.micros(new Crowding(worst).holdMicros()),
                        Words.micros(usualHold)));
        findings.add("Check that the database has room for more, which the pool cannot see.");
        if (setup.number("maxPoolSize") < needed) {
            changes.add("maxPoolSize=" + needed);
        }
        long hardLimit = setup.number("connectionLimit");
        if (hardLimit > 0 && hardLimit - setup.reserved() < needed) {
            changes.add("connectionLimit=" + (needed + setup.reserved()));
        }
        if (setup.number("sharedLimit") > 0) {
            findings.add("The fleet's sharedLimit of " + setup.number("sharedLimit") + " must have room for that too.");
        }
        return Verdict.TOO_FEW;
    }

    /** Only a whole week can show that a pool is too large, since many have one busy day. */
    private Verdict keepOrLower(int needed, long peak) {
        long lower = Math.max(needed + bucketSize(), setup.number("minBuckets") * bucketSize());
        long unexplained = history.steps().stream()
                .filter(step -> Stream.concat(slow.stream(), tooFew.stream())
                        .noneMatch(each -> each.overlaps(step.at(), step.end())))
                .mapToLong(Step::failures)
                .sum();
        String served = "A maximum of %s would have served the %s that the history has, and it is %s."
                .formatted(needed, Times.words(observed), setup.maximum());
        if (!slow.isEmpty()) {
            findings.add("Keep the maximum of " + setup.maximum() + ".");
            return Verdict.SLOW;
        } else if (!tooFew.isEmpty() && setup.number("sharedLimit") > 0) {
            findings.add("The pool was full " + howOften(tooFew) + ", below its maximum of " + setup.maximum()
                    + ". It needed at least " + needed + ", so see that the fleet's sharedLimit has room for that.");
            return Verdict.TOO_FEW;
        } else if (unexplained > 0) {
            findings.add(count(unexplained, "borrow")
                    + " failed while the pool was not full, or only for a moment, so see the"
                    + " incidents for the cause. Nothing shows that the maximum of " + setup.maximum()
                    + " should change.");
        } else if (peak > setup.maximum()) {
            findings.add("Up to " + peak + " were in use before the maximum was lowered to " + setup.maximum()
                    + ". Nothing shows yet that this is too few.");
        } else if (lower * 2 > setup.maximum()) {
            findings.add(served + " Keep it.");
        } else if (observed >= WHOLE_WEEK) {
            findings.add(served + " " + lower + " leaves a bucket to spare.");
            changes.add("maxPoolSize=" + lower);
            return Verdict.TOO_MANY;
        } else {
            findings.add(served + " Wait for a whole week before you lower it.");
        }
        return Verdict.FITS;
    }

    private String slowness() {
        Crowding worst = slow.stream()
                .max(comparingLong(each -> each.whole().get(FULL_MILLIS)))
                .orElseThrow();
        String callers = history.incidents().stream()
                .filter(incident -> slow.stream().anyMatch(each -> each.overlaps(incident.at(), incident.end())))
                .map(incident -> incident.worst().slowCaller())
                .filter(caller -> !caller.isEmpty())
                .distinct()
                .limit(3)
                .collect(joining(" or "));
        return ("The pool was full %s, because %s was slow, and more connections would not have helped."
                        + " From %s, each was held for %s, where %s is usual.")
                .formatted(
                        howOften(slow),
                        callers.isEmpty() ? "the database or the code that borrows" : callers,
                        Words.dateAndTime(worst.whole().at()),
                        Words.micros(worst.holdMicros()),
                        Words.micros(usualHold));
    }

    private void adviseOnDelay() {
        long reopened = history.overall(REOPENED);
        long lull = history.overall(LULL_MILLIS);
        long delay = setup.number("reclaimDelayMillis");
        if (reopened * HOURS.toMillis(1) >= REOPENED_IN_AN_HOUR * observed && lull > delay) {
            findings.add(("Buckets are reclaimed and reopened too often: %s in %s. The lulls lasted up to %s, and"
                            + " reclaimDelayMillis is %s.")
                    .formatted(count(reopened, "time"), Times.words(observed), Times.words(lull), Times.words(delay)));
            changes.add("reclaimDelayMillis=" + (MILLISECONDS.toMinutes(lull + lull / 10) + 1) + "m");
        }
    }

    /** Nested borrows may pass the maximum, and need no higher one. */
    private long peakWithoutSlowness() {
        return history.steps().stream()
                .filter(step -> slow.stream().noneMatch(each -> each.overlaps(step.at(), step.end())))
                .mapToLong(step -> Math.min(step.get(IN_USE), step.get(MAXIMUM)))
                .max()
                .orElse(0);
    }

    private int inBuckets(long connections) {
        return (int) ((Math.max(1, connections) + bucketSize() - 1) / bucketSize() * bucketSize());
    }

    private long bucketSize() {
        return Math.max(1, setup.number("bucketSize"));
    }

    private static String howOften(List<Crowding> crowdings) {
        long millis = crowdings.stream()
                .mapToLong(each -> each.whole().get(FULL_MILLIS))
                .sum();
        return crowdings.size() == 1
                ? "once, for " + Times.words(millis)
                : crowdings.size() + " times, for " + Times.words(millis) + " in all";
    }

    /** The mean hold of the step that had the median borrow, among those that were never full. 0 if there is none. */
    private static long usualHoldMicros(List<Step> steps) {
        List<Step> calm = steps.stream()
                .filter(step -> !step.isTroubled() && step.get(HOLDS) > 0)
                .sorted(comparingLong(Adviser::holdMicros))
                .toList();
        long before = calm.stream().mapToLong(step -> step.get(BORROWS)).sum() / 2;
        for (Step step : calm) {
            before -= step.get(BORROWS);
            if (before < 0) {
                return Math.max(1, holdMicros(step));
            }
        }
        return 0;
    }

    private static long holdMicros(Step step) {
        return step.get(HELD_MICROS) / step.get(HOLDS);
    }
}
