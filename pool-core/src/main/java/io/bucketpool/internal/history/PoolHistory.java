package io.bucketpool.internal.history;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A pool's last week, within fixed bounds. It is immutable, and each list has the oldest first.
 *
 * <p>Ages count from the latest record and not from the present, so the file of a server that has long been down still tells all.
 */
public record PoolHistory(String pool, Setup setup, List<Step> steps, List<Incident> incidents, List<Change> changes) {
    public static final long WEEK = DAYS.toMillis(7);

    /** Only a clock that keeps being set back can make so many. */
    private static final int MOST_STEPS = 4_000;

    /** In characters, each of which takes up to three bytes of the file. */
    private static final int ROOM_FOR_INCIDENTS = 400_000;

    private static final int ROOM_FOR_CHANGES = 200_000;

    /** About what the numbers of a record take. */
    private static final int BESIDE_TEXT = 100;

    /** So many of the latest incidents stay, however slight they were. */
    private static final int LATEST_KEPT = 10;

    public static PoolHistory empty(String pool) {
        return new PoolHistory(pool, Setup.UNKNOWN, List.of(), List.of(), List.of());
    }

    /** With these records too, in the order in which they were made. */
    public PoolHistory plus(List<? extends Entry> more) {
        List<Entry> all = Stream.concat(entries().stream(), more.stream()).toList();
        Map<Long, Incident> byStart = new LinkedHashMap<>();
        only(Incident.class, all).forEach(incident -> byStart.put(incident.at(), incident));
        PoolHistory whole = new PoolHistory(
                pool,
                only(Setup.class, all).reduce(setup, (earlier, later) -> later),
                inOrder(only(Step.class, all)),
                inOrder(byStart.values().stream()),
                inOrder(only(Change.class, all)));
        // The last record is the one to go by, since a clock that was wrong for a while has left others in the future.
        return more.isEmpty() ? whole : whole.aged(more.get(more.size() - 1).at());
    }

    /**
     * As the next run finds it: nothing is going on any more, and it says how the last run ended and what the restart has changed.
     *
     * @param next the settings with which that run has started
     */
    public PoolHistory followedBy(Setup next) {
        List<Entry> more = new ArrayList<>();
        incidents.forEach(incident -> more.add(incident.outlived()));
        if (!changes.isEmpty() && changes.get(changes.size() - 1).kind() != Change.Kind.CLOSED) {
            more.add(new Change(
                    end(), Change.Kind.LOST, "Last sign of life. The process ended without closing the pool"));
        }
        next.settings().forEach((name, after) -> {
            String before = setup.settings().getOrDefault(name, after);
            if (!before.equals(after)) {
                // A moment after the start, so that it is told after that.
                String what = name + " changed from " + before + " to " + after + " with the restart";
                more.add(new Change(next.at() + 1, Change.Kind.SETTING, what, "", name, before, after));
            }
        });
        return plus(more);
    }

    /** Only what lasted until this time or later. */
    public PoolHistory since(long time) {
        return new PoolHistory(
                pool,
                setup,
                steps.stream().filter(step -> step.end() >= time).toList(),
                incidents.stream().filter(incident -> incident.end() >= time).toList(),
                changes.stream().filter(change -> change.at() >= time).toList());
    }

    /** Every record, from which {@link #plus} makes this history again. */
    public List<Entry> entries() {
        return Stream.of(List.of(setup), incidents, changes, steps)
                .<Entry>flatMap(List::stream)
                .toList();
    }

    /** The time of its first record, or 0 if it has none. */
    public long start() {
        return Stream.of(steps, incidents, changes)
                .<Entry>flatMap(List::stream)
                .mapToLong(Entry::at)
                .min()
                .orElse(0);
    }

    /** The last time that it tells of, or 0. */
    public long end() {
        return LongStream.concat(
                        steps.stream().mapToLong(Step::end),
                        LongStream.concat(
                                incidents.stream().mapToLong(Incident::end),
                                changes.stream().mapToLong(Change::at)))
                .max()
                .orElse(0);
    }

    /** The sum or the peak of a measure over all the steps. */
    public long overall(Measure measure) {
        return steps.stream().mapToLong(step -> step.get(measure)).reduce(0, measure::combine);
    }

    private PoolHistory aged(long now) {
        PoolHistory week = since(now - WEEK);
        List<Step> coarse = coarsen(week.steps, now);
        int older = Math.max(0, week.incidents.size() - LATEST_KEPT);
        Comparator<Incident> byHarm = comparingLong((Incident incident) -> incident.timeouts() + incident.refusals())
                .thenComparingLong(Incident::hit);
        List<Incident> slightestFirst = Stream.concat(
                        week.incidents.stream().limit(older).sorted(byHarm),
                        week.incidents.stream().skip(older))
                .toList();
        return new PoolHistory(
                pool,
                setup,
                lastThatFit(coarse, step -> 1, MOST_STEPS),
                inOrder(lastThatFit(slightestFirst, PoolHistory::size, ROOM_FOR_INCIDENTS).stream()),
                lastThatFit(week.changes, PoolHistory::size, ROOM_FOR_CHANGES));
    }

    /** Steps are joined into five minutes after an hour, and into half an hour after a day. */
    private static List<Step> coarsen(List<Step> steps, long now) {
        List<Step> coarse = new ArrayList<>();
        for (Step step : steps) {
            long age = now - step.end();
            long longest = MINUTES.toMillis(age > DAYS.toMillis(1) ? 30 : age > HOURS.toMillis(1) ? 5 : 0);
            int last = coarse.size() - 1;
            if (last >= 0 && step.end() - coarse.get(last).at() <= longest) {
                coarse.set(last, coarse.get(last).plus(step));
            } else {
                coarse.add(step);
            }
        }
        return coarse;
    }

    private static <T> List<T> lastThatFit(List<T> all, ToIntFunction<T> size, int room) {
        int first = all.size();
        for (int left = room; first > 0 && size.applyAsInt(all.get(first - 1)) <= left; first--) {
            left -= size.applyAsInt(all.get(first - 1));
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

    private static <T> Stream<T> only(Class<T> type, List<Entry> entries) {
        return entries.stream().filter(type::isInstance).map(type::cast);
    }

    private static <T extends Entry> List<T> inOrder(Stream<T> entries) {
        return entries.sorted(comparingLong(Entry::at)).toList();
    }
}
