package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.bucketpool.Lease;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.SlotLease;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jmx.PoolMBeans;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded runs of everything that can happen to a pool, held against a {@link PoolModel} after each step. */
@AtEveryDepth
class RandomOperationsTest extends SimulatedPool {
    private static final int STEPS = 400;

    private final Logger log = Logger.getLogger("io.bucketpool");
    private final Level usualLevel = log.getLevel();
    private final List<Lease<Link>> over = new ArrayList<>();
    private Random random;
    private PoolModel model;

    static IntStream seeds() {
        return Depth.seeds(20, 100, 300);
    }

    @BeforeEach
    void quietenTheLog() {
        log.setLevel(Level.SEVERE);
    }

    @AfterEach
    void restoreTheLog() {
        log.setLevel(usualLevel);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void thePoolAgreesWithTheModelAfterEveryStep(int seed) throws Exception {
        run(seed, "bucketSize=3 maxPoolSize=12");
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void soDoesOneWithAShortTopBucket(int seed) throws Exception {
        run(seed, "maxPoolSize=11 minBuckets=2");
    }

    private void run(int seed, String size) throws Exception {
        random = new Random(seed);
        start(size + " reclaimDelayMillis=400 sweepIntervalMillis=100 borrowTimeoutMillis=1000"
                + " maxLifetimeMillis=5000 keepaliveMillis=700 isolateCallers=false");
        model = new PoolModel(pool, database, time);
        try (PoolMBeans mbeans = PoolMBeans.register(pool)) {
            for (int step = 0; step < STEPS; step++) {
                try {
                    act();
                    time.settle();
                    model.check();
                } catch (AssertionError e) {
                    throw new AssertionError("Step " + step + ", with " + picture() + ": " + e.getMessage(), e);
                }
            }
        }

        theWholeCapacityIsStillThere();
        pool.close();
        time.sleep(1_000);
        assertThat(database.open()).isZero();
    }

    private void theWholeCapacityIsStillThere() {
        database.capacity = Integer.MAX_VALUE;
        database.connectMillis = 0;
        database.checkMillis = 0;
        database.closeMillis = 0;
        time.sleep(3_000);
        giveBack(List.copyOf(model.held.keySet()));
        operations(pool).flush();
        operations(pool).resume();
        time.sleep(3_000);
        int maximum = pool.settings().effectiveMaxPoolSize();
        int limit = pool.settings().count(Setting.CONNECTION_LIMIT);
        borrow(limit > 0 ? Math.min(limit, maximum) : maximum);
    }

    private void act() {
        switch (random.nextInt(24)) {
            case 0, 1, 2, 3, 4 -> IntStream.rangeClosed(0, random.nextInt(3)).forEach(i -> time.execute(model::borrow));
            case 5, 6, 7, 8, 9, 10, 11, 12 -> endALease();
            case 13, 14, 15, 16 -> time.sleep(random.nextInt(300));
            case 17 -> misbehave();
            case 18 -> disturbTheDatabase();
            case 19, 20 -> reconfigure();
            case 21 -> operateOnABucket();
            default -> operate();
        }
    }

    private void endALease() {
        if (model.held.isEmpty()) {
            return;
        }
        Lease<Link> lease = any(List.copyOf(model.held.keySet()));
        Link link = model.held.remove(lease);
        switch (random.nextInt(16)) {
            case 0 -> {
                model.broke(link);
                lease.markBroken();
            }
            case 1 -> abort(lease, link);
            case 2 -> {
                model.retired(List.of(link));
                lease.retire();
            }
            case 3, 4, 5 -> link.dirty = true;
            default -> {}
        }
        lease.close();
        over.add(lease);
    }

    private void abort(Lease<Link> lease, Link link) {
        ((SlotLease<?>) lease).shield();
        assertThatIllegalStateException().isThrownBy(() -> operations(pool).abort(BorrowId.bare(lease.connectionId())));
        ((SlotLease<?>) lease).unshield();
        operations(pool).abort(BorrowId.bare(lease.connectionId()));
        time.settle();
        assertThat(link.aborted).isTrue();
    }

    /** Interrupts a waiter, or uses a lease that is over. */
    private void misbehave() {
        if (!model.borrowing.isEmpty() && random.nextBoolean()) {
            Thread waiter = any(model.borrowing);
            waiter.interrupt();
            time.unpark(waiter);
        } else if (!over.isEmpty()) {
            Lease<Link> stale = over.get(Math.max(0, over.size() - 1 - random.nextInt(3)));
            stale.markBroken();
            stale.abort();
            stale.close();
        }
    }

    private void disturbTheDatabase() {
        database.connectMillis = any(List.of(0L, 0L, 40L, 80L, 1_200L));
        database.checkMillis = any(List.of(0L, 0L, 20L, 300L));
        database.closeMillis = any(List.of(0L, 0L, 150L, 300L));
        database.capacity = random.nextInt(4) == 0 ? random.nextInt(8) : Integer.MAX_VALUE;
        List<Link> open =
                database.links.stream().filter(link -> !link.isClosed()).toList();
        if (!open.isEmpty()) {
            any(open).dead = true;
            any(open).silent |= random.nextInt(3) == 0;
        }
    }

    private void reconfigure() {
        Map<String, String> changes = Changes.of(
                switch (random.nextInt(7)) {
                    case 0, 1 ->
                        model.settings.isBucketSizeGiven()
                                ? "bucketSize=" + (2 + random.nextInt(5))
                                : "maxPoolSize=" + (1 + random.nextInt(20));
                    case 2 -> "bucketCount=" + (1 + random.nextInt(6)) + " minBuckets=" + random.nextInt(3);
                    case 3 -> "maxPoolSize=" + (2 + random.nextInt(24));
                    case 4 -> "connectionLimit=" + any(List.of(0, 0, 2, 5, 14));
                    case 5 ->
                        "reclaimThresholdPercent=" + random.nextInt(110) + " autoDefragment=" + random.nextBoolean()
                                + " autoPromote=" + random.nextBoolean();
                    default ->
                        "borrowTimeoutMillis=" + any(List.of(400, 1_000, 2_000)) + " validateAfterIdleMillis="
                                + any(List.of(0, 500)) + " maxConcurrentConnects=" + any(List.of(1, 64));
                });
        try {
            model.settings = model.settings.with(changes);
        } catch (IllegalArgumentException refused) {
            assertThatIllegalArgumentException().isThrownBy(() -> pool.configure(changes));
            return;
        }
        pool.configure(changes);
    }

    private void operate() {
        switch (model.suspended && random.nextBoolean() ? -1 : random.nextInt(10)) {
            case 0, 1, 2 -> operations(pool).defragment();
            case 3 -> operations(pool).sweep();
            case 4 -> {
                model.retired(database.links);
                operations(pool).flush();
            }
            case 5 -> {
                model.suspended = true;
                operations(pool).drain();
            }
            case 6 -> {
                model.suspended = true;
                operations(pool).suspend();
            }
            default -> {
                model.suspended = false;
                model.resumes++;
                operations(pool).resume();
            }
        }
    }

    private void operateOnABucket() {
        if (activeIds().isEmpty()) {
            return;
        }
        long id = any(activeIds());
        switch (random.nextInt(4)) {
            case 0 -> operations(pool).reclaimBucket(id);
            case 1 -> operations(pool).promoteBucket(id);
            case 2 -> operations(pool).pinBucket(id, true);
            default -> {
                operations(pool).pinBucket(id, false);
                // The round that follows may run a sweep, and that may take a bucket which is no longer pinned.
                if (activeIds().contains(id)) {
                    operations(pool).defragmentBucket(id);
                }
            }
        }
    }

    private <T> T any(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
