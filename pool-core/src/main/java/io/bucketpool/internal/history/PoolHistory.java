package io.bucketpool.internal.history;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A pool's last week, within the bounds of {@link Retention}. It is immutable. Each list is in the order of recording, which has the
 * oldest first unless the clock was set back.
 */
public record PoolHistory(String pool, Setup setup, List<Step> steps, List<Incident> incidents, List<Change> changes) {
    public static final long WEEK = Retention.WEEK;

    public static PoolHistory empty(String pool) {
        return new PoolHistory(pool, Setup.UNKNOWN, List.of(), List.of(), List.of());
    }

    /** With these later records too. */
    public PoolHistory plus(List<? extends Entry> more) {
        List<Entry> all = Stream.concat(entries().stream(), more.stream()).toList();
        Map<Long, Incident> byStart = new LinkedHashMap<>();
        only(Incident.class, all).forEach(incident -> byStart.put(incident.at(), incident));
        List<Step> kept = Retention.steps(only(Step.class, all).toList());
        long start = Retention.start(kept);
        return new PoolHistory(
                pool,
                only(Setup.class, all).reduce(setup, (earlier, later) -> later),
                kept,
                Retention.incidents(since(start, byStart.values().stream())),
                Retention.changes(since(start, only(Change.class, all))));
    }

    /**
     * With the history of the next run. Nothing of this one is going on any more, and it says how this one ended and what the restart
     * has changed.
     *
     * @param atStart the settings with which the next run began
     */
    public PoolHistory followedBy(PoolHistory next, Setup atStart) {
        List<Entry> more = new ArrayList<>();
        incidents.forEach(incident -> more.add(incident.outlived()));
        if (!changes.isEmpty() && changes.get(changes.size() - 1).kind() != Change.Kind.CLOSED) {
            more.add(new Change(
                    end(), Change.Kind.LOST, "Last sign of life. The process ended without closing the pool"));
        }
        next.changes.stream().limit(1).forEach(more::add);
        atStart.settings().forEach((name, after) -> {
            String before = setup.settings().getOrDefault(name, after);
            if (!before.equals(after)) {
                String what = name + " changed from " + before + " to " + after + " with the restart";
                more.add(new Change(atStart.at(), Change.Kind.SETTING, what, "", name, before, after));
            }
        });
        next.changes.stream().skip(1).forEach(more::add);
        more.addAll(next.steps);
        more.addAll(next.incidents);
        more.add(next.setup);
        return plus(more);
    }

    /** Only what lasted until this time or later. */
    public PoolHistory since(long time) {
        return new PoolHistory(
                pool,
                setup,
                since(time, steps.stream()),
                since(time, incidents.stream()),
                since(time, changes.stream()));
    }

    /** Every record, from which {@link #plus} makes this history again. */
    public List<Entry> entries() {
        return Stream.of(List.of(setup), incidents, changes, steps)
                .<Entry>flatMap(List::stream)
                .toList();
    }

    /** The time of its earliest record, or 0 if it has none. */
    public long start() {
        return Stream.of(steps, incidents, changes)
                .<Entry>flatMap(List::stream)
                .mapToLong(Entry::at)
                .min()
                .orElse(0);
    }

    /** Where its last records end, or 0 if it has none. */
    public long end() {
        return Stream.of(steps, incidents, changes)
                .filter(records -> !records.isEmpty())
                .mapToLong(records -> records.get(records.size() - 1).end())
                .max()
                .orElse(0);
    }

    /** The sum or the peak of a measure over all the steps. */
    public long overall(Measure measure) {
        return steps.stream().mapToLong(step -> step.get(measure)).reduce(0, measure::combine);
    }

    private static <T extends Entry> List<T> since(long time, Stream<T> records) {
        return records.filter(each -> each.end() >= time).toList();
    }

    private static <T> Stream<T> only(Class<T> type, List<Entry> entries) {
        return entries.stream().filter(type::isInstance).map(type::cast);
    }
}
