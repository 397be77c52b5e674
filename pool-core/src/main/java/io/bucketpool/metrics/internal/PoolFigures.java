package io.bucketpool.metrics.internal;

import static io.bucketpool.metrics.internal.Metric.STANDARD;

import io.bucketpool.CloseReason;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.internal.access.Internals;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The one table of a pool's gauges and counters. Each is an attribute of its MBean, and {@code as} makes it a metric too. */
public final class PoolFigures {
    public static final List<Figure<PoolReading>> ALL = Stream.of(
                    state(),
                    fleet(),
                    counters(),
                    Stream.of(CloseReason.values()).map(PoolFigures::closes))
            .flatMap(Function.identity())
            .toList();

    private PoolFigures() {}

    private static Stream<Figure<PoolReading>> state() {
        Metric connections = Metric.gauge(STANDARD + "count", "Connections, by state.");
        Metric buckets = Metric.gauge("bucketpool.buckets", "Buckets, by state.");
        return Stream.of(
                gauge(
                                "EffectiveMaxPoolSize",
                                "The most connections that the pool can lend at once, under all of its limits.",
                                PoolSnapshot::effectiveMaxPoolSize)
                        .as(STANDARD + "max"),
                text(
                        "LimitedBy",
                        "The setting that decides EffectiveMaxPoolSize: maxPoolSize, connectionLimit or sharedLimit.",
                        PoolSnapshot::limitedBy),
                gauge("InUse", "Connections that borrowers hold, in reclaimed buckets too.", PoolSnapshot::inUse)
                        .as(connections.with(STANDARD + "state", "used")),
                gauge("Idle", "Open connections that no borrower holds.", PoolSnapshot::idle)
                        .as(connections.with(STANDARD + "state", "idle")),
                gauge("Open", "Connections in use, idle or being closed.", PoolSnapshot::open),
                gauge("Waiting", "Borrowers waiting for a connection.", PoolSnapshot::waiting)
                        .as(STANDARD + "pending_requests"),
                gauge("ActiveBuckets", "Buckets that lend.", PoolSnapshot::activeBuckets)
                        .as(buckets.with("state", "active")),
                gauge(
                                "ReclaimedBuckets",
                                "Buckets that no longer lend, and go with their last connection.",
                                PoolSnapshot::reclaimedBuckets)
                        .as(buckets.with("state", "reclaimed")),
                gauge(
                        "CallerReserve",
                        "Connections that only quick callers may have.",
                        now -> now.callers().reserve()),
                gauge(
                        "UntracedHolders",
                        "Holders whose caller is not known, since the pool was too busy to look.",
                        now -> now.callers().untraced()),
                flag("Suspended", "Whether new borrows wait for resume.", PoolSnapshot::suspended),
                text(
                        "ConnectFailure",
                        "Why connects are failing. Empty once one works, and while none is needed.",
                        PoolSnapshot::connectFailure),
                text("NodesProblem", "Why nodesFile is not obeyed. Empty while it is.", PoolSnapshot::nodesProblem));
    }

    private static Stream<Figure<PoolReading>> fleet() {
        return Stream.of(
                text(
                        "SharedName",
                        "The name of the fleet that shares sharedLimit. Empty without one.",
                        now -> now.shared().name()),
                gauge(
                        "SharedFloor",
                        "The connections that this member keeps, however busy the others are.",
                        now -> now.shared().floor()),
                gauge(
                                "SharedGranted",
                                "The connections that this member may have under sharedLimit.",
                                now -> now.shared().granted())
                        .as("bucketpool.shared.granted"),
                gauge(
                                "SharedFleetUse",
                                "The connections that all members may have together.",
                                now -> now.shared().fleetUse())
                        .as("bucketpool.shared.fleet_use"),
                flag(
                                "SharedHoldsBack",
                                "Whether borrowers need more than this member may have.",
                                now -> now.shared().holdsBack())
                        .as("bucketpool.shared.holds_back"),
                text(
                        "SharedProblem",
                        "Why the pool cannot coordinate, or how its members disagree. Empty if all is well.",
                        now -> now.shared().problem()));
    }

    private static Stream<Figure<PoolReading>> counters() {
        return Stream.of(
                counter("Borrows", "Connections lent.", PoolStatistics::borrows),
                counter("Timeouts", "Borrows that timed out or failed fast.", PoolStatistics::timeouts)
                        .as(STANDARD + "timeouts"),
                counter(
                                "Refusals",
                                "Borrows turned away before their timeout: by maxWaiters, or to end a deadlock.",
                                PoolStatistics::refusals)
                        .as("bucketpool.refusals"),
                counter("Connects", "Connections opened for buckets.", PoolStatistics::connects),
                counter("ConnectFailures", "Connects that failed.", PoolStatistics::connectFailures)
                        .as("bucketpool.failed_connects"),
                counter("BucketsAdded", "Buckets added.", PoolStatistics::bucketsAdded),
                counter("BucketsReclaimed", "Buckets marked as reclaimed.", PoolStatistics::bucketsReclaimed),
                counter("Promotions", "Buckets moved down past unused ones.", PoolStatistics::promotions),
                counter("Moves", "Busy connections moved by defragmentation.", PoolStatistics::moves),
                counter("Leaks", "Borrows that were reported or aborted as leaks.", PoolStatistics::leaks),
                Figure.<PoolReading>ofLong(
                                "SessionResets",
                                "Returns whose session needed a reset, since the borrower may have changed it.",
                                reading -> Internals.engine(reading.pool)
                                        .sessionResets()
                                        .count())
                        .as("bucketpool.session_resets"),
                waits("WaitP50Micros", "The median", PoolStatistics::waitP50Micros),
                waits("WaitP99Micros", "The 99th percentile", PoolStatistics::waitP99Micros),
                waits("WaitP999Micros", "The 99.9th percentile", PoolStatistics::waitP999Micros),
                waits("WaitMaxMicros", "The longest", PoolStatistics::waitMaxMicros));
    }

    private static Figure<PoolReading> closes(CloseReason reason) {
        String because = switch (reason) {
            case RECLAIMED -> "their bucket was reclaimed";
            case EXPIRED -> "they reached their lifetime";
            case BROKEN -> "they failed in use, in a check or in a reset";
            case FLUSHED -> "the pool was flushed, or a borrower had them replaced";
            case ABORTED -> "they were taken from their borrower";
            case SURPLUS -> "there was no room under ConnectionLimit or the maximum";
        };
        String name =
                "Closed" + reason.name().charAt(0) + reason.name().substring(1).toLowerCase(Locale.ROOT);
        return counter(
                        name,
                        "Connections closed because " + because + ".",
                        totals -> totals.closes().getOrDefault(reason, 0L))
                .as(Metric.counter("bucketpool.closes", "Connections closed, by reason.")
                        .with("reason", reason));
    }

    private static Figure<PoolReading> gauge(String name, String description, ToIntFunction<PoolSnapshot> value) {
        return Figure.ofInt(name, description, reading -> value.applyAsInt(reading.snapshot()));
    }

    private static Figure<PoolReading> flag(String name, String description, Predicate<PoolSnapshot> value) {
        return Figure.ofFlag(name, description, reading -> value.test(reading.snapshot()));
    }

    private static Figure<PoolReading> text(String name, String description, Function<PoolSnapshot, Object> value) {
        return Figure.ofText(name, description, value.compose(PoolReading::snapshot));
    }

    private static Figure<PoolReading> counter(String name, String description, ToLongFunction<PoolStatistics> value) {
        return Figure.ofLong(name, description, reading -> value.applyAsLong(reading.statistics()));
    }

    private static Figure<PoolReading> waits(String name, String which, ToLongFunction<PoolStatistics> value) {
        return counter(name, which + " of the waits in the last one to two minutes, in microseconds.", value);
    }
}
