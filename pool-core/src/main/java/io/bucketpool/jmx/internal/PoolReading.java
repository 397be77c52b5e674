package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.DerivedAttribute.readOnly;
import static javax.management.openmbean.SimpleType.BOOLEAN;
import static javax.management.openmbean.SimpleType.INTEGER;
import static javax.management.openmbean.SimpleType.LONG;
import static javax.management.openmbean.SimpleType.STRING;

import io.bucketpool.BucketPool;
import io.bucketpool.CloseReason;
import io.bucketpool.PoolSettings;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool as one JMX request sees it, and the attributes that come from that. Costly parts are read on first use. */
final class PoolReading {
    static final List<DerivedAttribute<PoolReading>> ATTRIBUTES = Stream.of(
                    settings(), configured(), state(), fleet(), counters(), closes())
            .flatMap(Function.identity())
            .toList();

    private final BucketPool<?> pool;
    private final PoolSettings settings;
    private @Nullable PoolSnapshot snapshot;
    private @Nullable PoolStatistics statistics;

    PoolReading(BucketPool<?> pool) {
        this.pool = pool;
        this.settings = pool.settings();
    }

    private PoolSnapshot snapshot() {
        if (snapshot == null) {
            snapshot = pool.snapshot();
        }
        return snapshot;
    }

    private PoolStatistics statistics() {
        if (statistics == null) {
            statistics = pool.statistics();
        }
        return statistics;
    }

    private static Stream<DerivedAttribute<PoolReading>> settings() {
        return Arrays.stream(Setting.values())
                .map(setting -> new DerivedAttribute<>(
                        SettingAttributes.name(setting),
                        SettingAttributes.type(setting),
                        setting.description() + " Takes " + setting.allowed() + ".",
                        true,
                        reading -> reading.settings.get(setting)));
    }

    private static Stream<DerivedAttribute<PoolReading>> configured() {
        return Stream.of(
                readOnly(
                        "ConfiguredSettings",
                        SettingAttributes.ALL_SETTINGS,
                        "The live settings as the configuration gives them.",
                        reading -> SettingAttributes.compose(reading.pool.configuredSettings())));
}

    private static Stream<DerivedAttribute<PoolReading>> state() {
        return Stream.of(
                gauge("EffectiveMaxPoolSize", "The most connections that the pool can lend at once, under all of its limits.", PoolSnapshot::effectiveMaxPoolSize),
                readOnly("LimitedBy", STRING, "The setting that decides EffectiveMaxPoolSize: maxPoolSize, connectionLimit or sharedLimit.", reading -> reading.snapshot().limitedBy()),
                gauge("InUse", "Connections that borrowers hold, in reclaimed buckets too.", PoolSnapshot::inUse),
                gauge("Idle", "Open connections that no borrower holds.", PoolSnapshot::idle),
                gauge("Open", "Connections in use, idle or being closed.", PoolSnapshot::open),
                gauge("Waiting", "Borrowers waiting for a connection.", PoolSnapshot::waiting),
                gauge("ActiveBuckets", "Buckets that lend.", PoolSnapshot::activeBuckets),
                gauge(
                        "ReclaimedBuckets",
                        "Buckets that no longer lend, and go with their last connection.",
                        PoolSnapshot::reclaimedBuckets),
                readOnly(
                        "Suspended",
                        BOOLEAN,
                        "Whether new borrows wait for resume.",
                        reading -> reading.snapshot().suspended()),
                readOnly(
                        "ConnectFailure",
                        STRING,
                        "Why connects are failing. Empty once one works, and while none is needed.",
                        reading -> reading.snapshot().connectFailure()));
    }

    private static Stream<DerivedAttribute<PoolReading>> fleet() {
        return Stream.of(
                readOnly(
                        "SharedName",
                        STRING,
                        "The name of the fleet that shares SharedLimit. Empty without one.",
                        reading -> reading.snapshot().shared().name()),
                gauge(
                        "SharedFloor",
                        "The connections that this member keeps, however busy the others are.",
                        now -> now.shared().floor()),
                gauge(
                        "SharedGranted",
                        "The connections that this member may have under SharedLimit.",
                        now -> now.shared().granted()),
                gauge(
                        "SharedFleetUse",
                        "The connections that all members may have together.",
                        now -> now.shared().fleetUse()),
                readOnly(
                        "SharedHoldsBack",
                        BOOLEAN,
                        "Whether borrowers need more than SharedGranted.",
                        reading -> reading.snapshot().shared().holdsBack()),
                readOnly(
                        "SharedProblem",
                        STRING,
                        "Why the pool cannot coordinate, or how its members disagree. Empty if all is well.",
                        reading -> reading.snapshot().shared().problem()));
    }

    private static Stream<DerivedAttribute<PoolReading>> counters() {
        return Stream.of(
                counter("Borrows", "Connections lent.", PoolStatistics::borrows),
                counter("Timeouts", "Borrows that timed out or failed fast.", PoolStatistics::timeouts),
                counter("Connects", "Connections opened for buckets.", PoolStatistics::connects),
                counter("ConnectFailures", "Connects that failed.", PoolStatistics::connectFailures),
                counter("BucketsAdded", "Buckets added.", PoolStatistics::bucketsAdded),
                counter("BucketsReclaimed", "Buckets marked as reclaimed.", PoolStatistics::bucketsReclaimed),
                counter("Promotions", "Buckets moved down past unused ones.", PoolStatistics::promotions),
                counter("Moves", "Busy connections moved by defragmentation.", PoolStatistics::moves),
                counter("Leaks", "Borrows that were reported or aborted as leaks.", PoolStatistics::leaks),
                readOnly("SessionResets", LONG, "Returns whose session needed a reset, since the borrower may have changed it.", reading -> reading.pool.sessionResets().count()),
                waits("WaitP50Micros", "The median", PoolStatistics::waitP50Micros),
                waits("WaitP99Micros", "The 99th percentile", PoolStatistics::waitP99Micros),
                waits("WaitP999Micros", "The 99.9th percentile", PoolStatistics::waitP999Micros),
                waits("WaitMaxMicros", "The longest", PoolStatistics::waitMaxMicros));
    }

    private static Stream<DerivedAttribute<PoolReading>> closes() {
        return Arrays.stream(CloseReason.values())
                .map(reason -> counter(
                        "Closed" + reason.name().charAt(0)
                                + reason.name().substring(1).toLowerCase(Locale.ROOT),
                        "Connections closed because " + because(reason) + ".",
                        statistics -> statistics.closes().getOrDefault(reason, 0L)));
    }

    private static String because(CloseReason reason) {
        return switch (reason) {
            case RECLAIMED -> "their bucket was reclaimed";
            case EXPIRED -> "they reached their lifetime";
            case BROKEN -> "they failed in use, in a check or in a reset";
            case FLUSHED -> "the pool was flushed, or a borrower had them replaced";
            case ABORTED -> "they were taken from their borrower";
            case SURPLUS -> "there was no room under ConnectionLimit or the maximum";
        };
    }

    private static DerivedAttribute<PoolReading> gauge(
            String name, String description, ToIntFunction<PoolSnapshot> value) {
        return readOnly(name, INTEGER, description, reading -> value.applyAsInt(reading.snapshot()));
    }

    private static DerivedAttribute<PoolReading> counter(
            String name, String description, ToLongFunction<PoolStatistics> value) {
        return readOnly(name, LONG, description, reading -> value.applyAsLong(reading.statistics()));
    }

    private static DerivedAttribute<PoolReading> waits(
            String name, String which, ToLongFunction<PoolStatistics> value) {
        return counter(name, which + " of the waits in the last one to two minutes, in microseconds.", value);
    }
}
