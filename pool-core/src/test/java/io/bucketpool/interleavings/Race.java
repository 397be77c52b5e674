package io.bucketpool.interleavings;

import static java.util.stream.Collectors.toSet;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Connector;
import io.bucketpool.Lease;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.TestPools;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.admission.Admission;
import io.bucketpool.internal.admission.Ticket;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jetbrains.lincheck.datastructures.Validate;

/**
 * A real pool, a few threads that race on it, and what must hold afterwards. Lincheck makes a new one for each
 * interleaving, and calls its public methods.
 *
 * <p>Every race must end with no thread stuck, and no connection shared, lost, closed twice or closed under a borrower.
 */
public final class Race {
    static final List<Race> SAMPLES = new ArrayList<>();

    interface Side {
        void run() throws Exception;
    }

    /** Sets up one race. */
    public interface Script {
        void setUp(Race race) throws Exception;
    }

    /** The same race, in a pool that is too busy for admission. */
    record Busy(Script race) implements Script {
        @Override
        public void setUp(Race busy) throws Exception {
            busy.busy = true;
            race.setUp(busy);
        }
    }

    /** One connection. */
    static final class Wire {
        int node;
        int closes;
        long user;
    }

    final RaceScheduler time = new RaceScheduler();
    final List<Wire> wires = new ArrayList<>();
    BucketPool<Wire> pool;
    int connectsToFail;

    /** Whether borrowers go straight to the slots. */
    boolean busy;

    /** Lincheck watches only the classes that it can reach from a new instance, which has no pool yet. */
    final List<Race> samples = SAMPLES;

    private final List<Side> sides = new ArrayList<>();
    private final List<Runnable> outcomes = new ArrayList<>();
    private final List<Lease<Wire>> leases = new ArrayList<>();
    private final List<Throwable> failures = new ArrayList<>();

    /** Starts the pool, and leaves its first connects under way. */
    void startConnecting(String settings) {
        pool = TestPools.start("race", Changes.settings("bucketSize=2 " + settings), new Wires(), time);
    }

    void start(String settings) {
        startConnecting(settings);
        time.settle();
        becomeBusyIfChosen();
    }

    /** Starts a pool before two nodes, which are ready to be asked again at once. */
    RaceCluster startCluster(Cluster.Wanted role, String settings) {
        return start(new Cluster(List.of("a", "b"), null, role, false), settings);
    }

    RaceCluster start(Cluster nodes, String settings) {
        RaceCluster cluster = new RaceCluster(new Wires(), nodes);
        pool = TestPools.start("race", Changes.settings("bucketSize=2 " + settings), cluster, time);
        time.settle();
        time.pass(100);
        becomeBusyIfChosen();
        return cluster;
    }

    /** Tells admission of more borrows than a race has time to make, and takes the one that it would sample. */
    private void becomeBusyIfChosen() {
        if (busy) {
            Admission admission = Internals.engine(pool).pool.admission;
            admission.follow(pool.settings().effectiveMaxPoolSize(), 1_000_000, time.nanos());
            Ticket sample = admission.ticket(time.nanos(), time.nanos());
            admission.join(sample);
            admission.leave(sample);
            require(!admission.looksAt(time.nanos()), "the pool is not busy");
        }
    }

    void between(Side... racing) {
        sides.addAll(List.of(racing));
    }

    /** Something to assert once the race is over and the pool has settled. */
    void then(Runnable outcome) {
        outcomes.add(outcome);
    }

    Lease<Wire> borrow() {
        try {
            return keep(pool.borrow());
        } catch (BorrowException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    List<Lease<Wire>> borrow(int count) {
        List<Lease<Wire>> borrowed = new ArrayList<>();
        while (borrowed.size() < count) {
            borrowed.add(borrow());
        }
        return borrowed;
    }

    Lease<Wire> keep(Lease<Wire> lease) {
        leases.add(lease);
        return lease;
    }

    void giveBack(Lease<Wire> lease) {
        leases.remove(lease);
        lease.close();
    }

    /** The ids of the connections that borrowers hold in reclaimed buckets. */
    Set<Long> busyInReclaimedBuckets() {
        return pool.snapshot().buckets().stream()
                .filter(bucket -> bucket.state() == BucketSnapshot.State.RECLAIMED)
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> slot.state() == SlotSnapshot.State.IN_USE)
                .map(SlotSnapshot::connectionId)
                .collect(toSet());
    }

    public void prepare(Script which) throws Exception {
        setUp(which);
    }

    public void run(int side) {
        try {
            sides.get(side).run();
            finish(null);
        } catch (Exception | AssertionError failure) {
            finish(failure);
        }
        time.signal();
    }

    @Validate
    public void verify() {
        checkTheEnd();
    }

    private void setUp(Script which) throws Exception {
        which.setUp(this);
        time.sides = sides.size();
    }

    private void finish(Throwable failure) {
        time.sides--;
        if (failure != null) {
            failures.add(failure);
        }
    }

    private void checkTheEnd() {
        if (!failures.isEmpty()) {
            throw new AssertionError("A side failed: " + failures.get(0), failures.get(0));
        }
        time.settle();
        outcomes.forEach(Runnable::run);
        require(leases.stream().allMatch(Lease::isOpen), "a lease was ended under its borrower");
        List<Wire> held = leases.stream().map(Lease::connection).toList();
        PoolSnapshot snapshot = pool.snapshot();
        require(Set.copyOf(held).size() == held.size(), "a connection is lent twice");
        require(held.stream().allMatch(wire -> wire.closes == 0), "a connection was closed under its borrower");
        require(snapshot.inUse() == held.size(), "a connection is in use, and nobody has it");
        require(snapshot.waiting() == 0, "a borrower that has left is still in the queue");
        require(snapshot.open() == held.size() + snapshot.idle(), "a connection is waiting to be closed");
        require(
                snapshot.open()
                        == wires.stream().filter(wire -> wire.closes == 0).count(),
                "a connection is lost");
        require(
                snapshot.buckets().stream().allMatch(bucket -> bucket.position() >= 0 || bucket.idle() == 0),
                "a reclaimed bucket has a connection to lend");
        leases.forEach(Lease::close);
        pool.close();
        time.settle();
        require(wires.stream().allMatch(wire -> wire.closes == 1), "a connection was not closed exactly once");
    }

    /** Not AssertJ, since Lincheck would rewrite each of its classes for each race. */
    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    final class Wires implements Connector<Wire> {
        @Override
        public Wire open(Duration timeout) throws IOException {
            if (connectsToFail-- > 0) {
                throw new IOException("refused");
            }
            Wire wire = new Wire();
            wires.add(wire);
            return wire;
        }

        @Override
        public boolean isAlive(Wire wire, Duration timeout) {
            return true;
        }

        @Override
        public void close(Wire wire) {
            wire.closes++;
        }
    }
}
