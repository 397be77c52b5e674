package io.bucketpool.internal.history;

import static java.util.Comparator.comparing;
import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * What a history keeps. A record's age is the time for which the pool has run since, so neither a long stop nor a wrong clock
 * erases anything.
 */
final class Retention {
    static final long WEEK = DAYS.toMillis(7);

    /** Past this many, troubled steps are joined to calm ones after all. */
    private static final int MANY_STEPS = 3_000;

    /** Only a clock that keeps being set back can make so many. */
    private static final int MOST_STEPS = 4_000;

    /** In characters, each of which takes up to three bytes of the file. */
    private static final int ROOM_FOR_INCIDENTS = 400_000;

    private static final int ROOM_FOR_CHANGES = 200_000;

    /** About what the numbers of a record take. */
    private static final int BESIDE_TEXT = 100;

    /** So many of the latest incidents and changes stay, however slight they were. */
    private static final int LATEST_KEPT = 10;

    private Retention() {}

    static List<Step> steps(List<Step> all) {
        List<Step> coarse = coarsen(lastWeek(all), true);
        return lastThatFit(coarse.size() > MANY_STEPS ? coarsen(coarse, false) : coarse, step -> 1, MOST_STEPS);
    }

    /** The time before which other records go, beside these steps. */
    static long start(List<Step> kept) {
        return length(kept) < WEEK
                ? Long.MIN_VALUE
                : kept.stream().mapToLong(Step::at).min().orElseThrow();
    }

    /** Operations go first, since one on a group of holders makes a record for each. */
    static List<Change> changes(List<Change> all) {
        return weightiestThatFit(
                all, comparing(change -> change.kind() != Change.Kind.OPERATION), Retention::size, ROOM_FOR_CHANGES);
    }

    static long length(List<Step> steps) {
        return steps.stream().mapToLong(Step::millis).sum();
    }

    private static List<Step> lastWeek(List<Step> steps) {
        int first = steps.size();
        for (long age = 0; first > 0 && age < WEEK; first--) {
            age += steps.get(first - 1).millis();
        }
        return steps.subList(first, steps.size());
    }

    /**
     * Steps are joined into five minutes after an hour, and into half an hour after a day.
     *
     * @param keepsTroubleApart so that two troubles never run together, and the advice stays as it was
     */
    private static List<Step> coarsen(List<Step> steps, boolean keepsTroubleApart) {
        List<Step> coarse = new ArrayList<>();
        long age = length(steps);
        for (Step step : steps) {
            age -= step.millis();
            long longest = MINUTES.toMillis(age > DAYS.toMillis(1) ? 30 : age > HOURS.toMillis(1) ? 5 : 0);
            Step last = coarse.isEmpty() ? null : coarse.get(coarse.size() - 1);
            if (last != null
                    && step.at() >= last.at()
                    && step.end() - last.at() <= longest
                    && !(keepsTroubleApart && last.isTroubled() != step.isTroubled())) {
                coarse.set(coarse.size() - 1, last.plus(step));
            } else {
                coarse.add(step);
            }
        }
        return coarse;
    }

    static List<Incident> incidents(List<Incident> all) {
        Comparator<Incident> byHarm = comparingLong((Incident incident) -> incident.timeouts() + incident.refusals())
                .thenComparingLong(Incident::hit);
        return weightiestThatFit(all, byHarm, Retention::size, ROOM_FOR_INCIDENTS);
    }

    /** In their order. Of those that weigh the same, the older go first. */
    private static <T> List<T> weightiestThatFit(
            List<T> all, Comparator<T> byWeight, ToLongFunction<T> size, long room) {
        int older = Math.max(0, all.size() - LATEST_KEPT);
        List<Integer> slightestFirst = Stream.concat(
                        IntStream.range(0, older).boxed().sorted(comparing(all::get, byWeight)),
                        IntStream.range(older, all.size()).boxed())
                .toList();
        return lastThatFit(slightestFirst, index -> size.applyAsLong(all.get(index)), room).stream()
                .sorted()
                .map(all::get)
                .toList();
    }

    private static <T> List<T> lastThatFit(List<T> all, ToLongFunction<T> size, long room) {
        int first = all.size();
        for (long left = room; first > 0 && size.applyAsLong(all.get(first - 1)) <= left; first--) {
            left -= size.applyAsLong(all.get(first - 1));
        }
        return List.copyOf(all.subList(first, all.size()));
    }

    private static int size(Incident incident) {
        Scene scene = incident.worst();
        return size(scene.cause(), scene.slowCaller())
                + scene.holders().stream()
                        .mapToInt(group -> size(group.sql(), group.callers()))
                        .sum();
    }

    private static int size(Change change) {
        return size(change.what(), change.user(), change.setting(), change.oldValue(), change.newValue());
    }

    private static int size(String... texts) {
        return BESIDE_TEXT + Stream.of(texts).mapToInt(String::length).sum();
    }
}
