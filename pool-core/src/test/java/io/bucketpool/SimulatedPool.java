package io.bucketpool;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.FakeConnector.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** The base of tests that run a real pool in simulated time. */
abstract class SimulatedPool {
    static final long DELAY = 60_000;
    static final String MANUAL = " sweepIntervalMillis=100000000 ";
    static final String NO_MOVES = " autoPromote=false autoDefragment=false ";

    final FakeScheduler time = new FakeScheduler();
    final FakeConnector database = new FakeConnector(time);
    BucketPool<Link> pool;

    /** A borrow on a thread of its own. */
    final class Borrower {
        final long startedAt = time.millis();
        Thread thread;
        Lease<Link> lease;
        Exception failure;
        long waited = -1;

        Borrower(long holdMillis) {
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
    void nothingEscapedFromATask() {
        assertThat(time.escaped).isEmpty();
    }

    void start(String settings) {
        pool = new BucketPool<>("test", Changes.settings(settings), database, time);
        time.settle();
    }

    void configure(String changes) {
        pool.configure(Changes.of(changes));
        time.settle();
    }

    Lease<Link> borrow() {
        try {
            Lease<Link> lease = pool.borrow();
            time.settle();
            return lease;
        } catch (BorrowException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** On a new pool, the leases come in slot order. */
    List<Lease<Link>> borrow(int count) {
        return new ArrayList<>(IntStream.range(0, count).mapToObj(i -> borrow()).toList());
    }

    Link useOnce() {
        try (Lease<Link> lease = borrow()) {
            return lease.connection();
        }
    }

    /** Borrows {@code count}, and gives back all but those at the given indexes. */
    List<Lease<Link>> fillAndKeep(int count, Integer... kept) {
        List<Lease<Link>> leases = borrow(count);
        IntStream.range(0, count)
                .filter(i -> !Set.of(kept).contains(i))
                .forEach(i -> leases.get(i).close());
        return leases.stream().filter(Lease::isOpen).toList();
    }

    Borrower borrower() {
        return new Borrower(0);
    }

    List<Borrower> borrowers(int count, long holdMillis) {
        return IntStream.range(0, count).mapToObj(i -> new Borrower(holdMillis)).toList();
    }

    void giveBack(List<Lease<Link>> leases) {
        leases.forEach(Lease::close);
        time.settle();
    }

    void sweep() {
        pool.sweep();
        time.settle();
    }

    List<Long> activeIds() {
        return pool.snapshot().buckets().stream()
                .filter(bucket -> bucket.state() == BucketSnapshot.State.ACTIVE)
                .map(BucketSnapshot::id)
                .toList();
    }

    List<String> events(PoolEvent.Kind kind) {
        return pool.recentEvents().stream()
                .filter(event -> event.kind() == kind)
                .map(PoolEvent::message)
                .toList();
    }

    /** The buckets, as in {@code "##.. (#___)"}: busy, idle and empty slots, with reclaimed buckets in brackets. */
    String picture() {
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
