package io.bucketpool;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.FakeConnector.Link;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded runs of everything that can happen to a pool, with its invariants checked after each step. */
class RandomOperationsTest extends SimulatedPool {
    private static final int LIMIT = 14;

    private final List<Borrower> waiting = new ArrayList<>();
    private final List<Lease<Link>> held = new ArrayList<>();
    private final Set<Long> reclaimedIds = new HashSet<>();
    private Random random;

    static IntStream seeds() {
        return IntStream.range(0, Boolean.getBoolean("bucketpool.full") ? 200 : 20);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noConnectionIsLentTwiceLostOrClosedUnderItsBorrower(int seed) {
        random = new Random(seed);
        boolean limited = seed % 2 == 0;
        start("bucketSize=3 reclaimDelayMillis=400 sweepIntervalMillis=100 borrowTimeoutMillis=1000"
                + " maxLifetimeMillis=5000 keepaliveMillis=700 connectionLimit=" + (limited ? LIMIT : 0));
        for (int step = 0; step < 400; step++) {
            act();
            time.settle();
            check();
        }
        assertThat(database.mostAtOnce).isLessThanOrEqualTo(limited ? LIMIT : Integer.MAX_VALUE);

        theWholeCapacityIsStillThere(limited);
        pool.close();
        time.sleep(1_000);
        assertThat(database.open()).isZero();
    }

    private void theWholeCapacityIsStillThere(boolean limited) {
        database.capacity = Integer.MAX_VALUE;
        time.sleep(1_000);
        check();
        giveBack(held);
        pool.resume();
        time.sleep(1_000);
        assertThat(pool.snapshot().inUse()).isZero();
        int maximum = pool.settings().effectiveMaxPoolSize();
        borrow(limited ? Math.min(LIMIT, maximum) : maximum);
    }

    private void act() {
        switch (random.nextInt(16)) {
            case 0, 1, 2, 3, 4 -> waiting.addAll(borrowers(1 + random.nextInt(3), 0));
            case 5, 6, 7, 8, 9, 10 -> endALease();
            case 11, 12 -> time.sleep(random.nextInt(300));
            case 13 -> disturbTheDatabase();
            default -> operate();
        }
    }

    private void endALease() {
        if (held.isEmpty()) {
            return;
        }
        Lease<Link> lease = held.remove(random.nextInt(held.size()));
        switch (random.nextInt(12)) {
            case 0 -> lease.markBroken();
            case 1 -> pool.abort(lease.connectionId());
            case 2, 3 -> lease.connection().dirty = true;
            default -> {}
        }
        lease.close();
    }

    private void disturbTheDatabase() {
        database.connectMillis = random.nextInt(3) * 40L;
        database.closeMillis = random.nextInt(3) * 150L;
        database.capacity = random.nextInt(4) == 0 ? random.nextInt(8) : Integer.MAX_VALUE;
        if (!database.links.isEmpty()) {
            database.links.get(random.nextInt(database.links.size())).dead = true;
        }
    }

    private void operate() {
        List<Long> ids = activeIds();
        int choice = random.nextInt(ids.isEmpty() ? 9 : 12);
        long id = ids.isEmpty() ? -1 : ids.get(random.nextInt(ids.size()));
        switch (choice) {
            case 0 -> configure("minBuckets=0 bucketSize=" + (2 + random.nextInt(5)));
            case 1 -> configure("bucketCount=" + (1 + random.nextInt(6)) + " minBuckets=" + random.nextInt(2));
            case 2 ->
                configure("reclaimThresholdPercent=" + random.nextInt(101) + " autoDefragment=" + random.nextBoolean());
            case 3 -> pool.defragment();
            case 4 -> pool.flush();
            case 5 -> pool.drain();
            case 6, 7, 8 -> pool.resume();
            case 9 -> pool.reclaimBucket(id);
            case 10 -> pool.promoteBucket(id);
            default -> pool.pinBucket(id, random.nextBoolean());
        }
    }

    private void check() {
        waiting.stream().filter(borrower -> borrower.lease != null).forEach(borrower -> held.add(borrower.lease));
        waiting.removeIf(borrower -> borrower.waited >= 0);
        PoolSnapshot snapshot = pool.snapshot();

        assertThat(held.stream().map(Lease::connection)).doesNotHaveDuplicates().noneMatch(Link::isClosed);
        assertThat(snapshot.inUse()).isEqualTo(held.size());
        assertThat(snapshot.waiting()).isEqualTo(waiting.size());
        assertThat(snapshot.activeBuckets())
                .isLessThanOrEqualTo((int) pool.settings().get(Setting.BUCKET_COUNT));
        assertThat(snapshot.suspended() || snapshot.waiting() == 0 || snapshot.idle() == 0)
                .as("nobody waits beside an idle connection")
                .isTrue();
        for (BucketSnapshot bucket : snapshot.buckets()) {
            if (bucket.state() == BucketSnapshot.State.RECLAIMED) {
                reclaimedIds.add(bucket.id());
                assertThat(bucket.idle()).isZero();
            } else {
                assertThat(reclaimedIds).doesNotContain(bucket.id());
            }
        }
    }
}
