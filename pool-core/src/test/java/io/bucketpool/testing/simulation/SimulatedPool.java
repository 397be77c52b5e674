package io.bucketpool.testing.simulation;

import static io.bucketpool.TestPools.operations;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.PoolEvent;
import io.bucketpool.TestPools;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;

/** The base of tests that run a real pool in simulated time. */
public abstract class SimulatedPool {
    public static final long DELAY = 60_000;
    public static final String MANUAL = " sweepIntervalMillis=100000000 ";
    public static final String NO_MOVES = " autoPromote=false autoDefragment=false ";

    @AutoClose
    public final FakeScheduler time = new FakeScheduler();

    public final FakeConnector database = new FakeConnector(time);
    public BucketPool<Link> pool;

    /** A borrow on a thread of its own. */
    public final class Borrower {
        public final long startedAt = time.millis();
        public Thread thread;
        public Lease<Link> lease;
        public Exception failure;
        public long waited = -1;

        public Borrower(long holdMillis) {
            time.execute(() -> {
                thread = Thread.currentThread();
                try {
                    lease = pool.borrow();
                } catch (BorrowException | InterruptedException e) {
                    failure = e;
                }
                waited = time.millis() - startedAt;
                if (lease != null && holdMillis > 0) {
                    time.sleep(holdMillis);
                    lease.close();
                }
            });
            time.settle();
        }
    }

    @AfterEach
    public void nothingEscapedFromATask() {
        assertThat(time.escaped).isEmpty();
    }

    public void start(String settings) {
        pool = TestPools.start("test", Changes.settings(settings), database, time);
        time.settle();
    }

    public void configure(String changes) {
        pool.configure(Changes.of(changes));
        time.settle();
    }

    public Lease<Link> borrow() {
        try {
            Lease<Link> lease = pool.borrow();
            time.settle();
            return lease;
        } catch (BorrowException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** On a new pool, the leases come in slot order. */
    public List<Lease<Link>> borrow(int count) {
        return new ArrayList<>(IntStream.range(0, count).mapToObj(i -> borrow()).toList());
    }

    public Link useOnce() {
        try (Lease<Link> lease = borrow()) {
            return lease.connection();
        }
    }

    /** Borrows so often, in no time, that borrowers go straight to the slots for the next second. */
    public void becomeBusy() {
        IntStream.range(0, 1_001).forEach(i -> useOnce());
    }

    /** Borrows {@code count}, and gives back all but those at the given indexes. */
    public List<Lease<Link>> fillAndKeep(int count, Integer... kept) {
        List<Lease<Link>> leases = borrow(count);
        IntStream.range(0, count)
                .filter(i -> !Set.of(kept).contains(i))
                .forEach(i -> leases.get(i).close());
        return leases.stream().filter(Lease::isOpen).toList();
    }

    public Borrower borrower() {
        return new Borrower(0);
    }

    public List<Borrower> borrowers(int count, long holdMillis) {
        return IntStream.range(0, count).mapToObj(i -> new Borrower(holdMillis)).toList();
    }

    public void giveBack(List<Lease<Link>> leases) {
        leases.forEach(Lease::close);
        time.settle();
    }

    public void sweep() {
        operations(pool).sweep();
        time.settle();
    }

    public List<Long> activeIds() {
        return pool.snapshot().buckets().stream()
                .filter(bucket -> bucket.state() == BucketSnapshot.State.ACTIVE)
                .map(BucketSnapshot::id)
                .toList();
    }

    public List<String> events(PoolEvent.Kind kind) {
        return pool.recentEvents().stream()
                .filter(event -> event.kind() == kind)
                .map(PoolEvent::message)
                .toList();
    }

    /** The buckets, as in {@code "##.. (#___)"}: busy, idle and empty slots, with reclaimed buckets in brackets. */
    public String picture() {
        time.settle();
        return pool.snapshot().buckets().stream().map(SimulatedPool::picture).collect(joining(" "));
    }

    private static String picture(BucketSnapshot bucket) {
        String slots = bucket.slots().stream()
                .map(slot -> switch (slot.state()) {
                    case IN_USE, LONG_HELD -> "#";
                    case IDLE -> ".";
                    case EMPTY -> "_";
                    case CONNECTING -> "+";
                    case CHECKING -> "?";
                    case CLOSING -> "x";
                })
                .collect(joining());
        return bucket.state() == BucketSnapshot.State.ACTIVE ? slots : "(" + slots + ")";
    }
}
