package io.bucketpool.internal.connections;

import static java.util.Comparator.comparingInt;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.BucketSlot;
import io.bucketpool.internal.buckets.Buckets;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.capacity.Capacity;
import io.bucketpool.internal.control.Roster;
import io.bucketpool.internal.control.WatchedNode;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.nodes.Nodes;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.time.Scheduler;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Fills the empty slots of active buckets, lowest first, and evenly among nodes.
 *
 * <p>Connects to a node run in parallel until one fails. Then one <i>probe</i> runs at a time until one works. A connect that
 * outlasts its timeout is <i>overdue</i>: it counts as failed and frees its slot, but it is left running, or a database
 * with slow logins would never yield a connection. If it succeeds, its connection gets a slot or is closed.
 */
public final class Opener<C> implements Guarded {
    /** No connect starts while this many are overdue, since each holds a thread. Only a driver with no timeout gets so far. */
    private static final int MAX_OVERDUE = 1_024;

    private final PoolContext<C> pool;
    private final Buckets<C> buckets;
    private final Roster roster;
    private final Nodes nodes;
    private final Capacity<C> capacity;
    private final Closer<C> closer;

    /** Oldest first. */
    @GuardedBy(HELD)
    private final ArrayList<Attempt> attempts = new ArrayList<>();

    @GuardedBy(HELD)
    private long lastConnectTook;

    @GuardedBy(HELD)
    public long connects;

    @GuardedBy(HELD)
    public long failures;

    private final class Attempt {
        final ConnectorCall<C> call;
        final WatchedNode node;
        final long startedAt = pool.scheduler.nanos();
        final boolean probe;
        final int fatalErrorsBefore;

        /** Null once the attempt is overdue or its bucket is reclaimed. */
        @Nullable
        BucketSlot<C> slot;

        boolean overdue;
        boolean flushed;

        /** A silence has swallowed it, so it counts toward no limit unless it ends after all. */
        boolean lost;

        /** Written by the worker before its call ends. */
        volatile NodeReport reached = NodeReport.NO_ROLE;

        Attempt(BucketSlot<C> slot, WatchedNode node, boolean probe, Duration timeout) {
            this.slot = slot;
            this.node = node;
            this.probe = probe;
            this.fatalErrorsBefore = slot.node.fatalErrors();
            this.call = ConnectorCall.call(pool, () -> {
                C connection = open(node, timeout);
                reached = pool.database == null ? NodeReport.NO_ROLE : pool.database.reached(connection);
                return connection;
            });
        }

        void giveUpSlot() {
            if (slot != null) {
                slot.endConnect();
                slot = null;
            }
        }
    }

    public Opener(
            PoolContext<C> pool,
            Buckets<C> buckets,
            Roster roster,
            Nodes nodes,
            Capacity<C> capacity,
            Closer<C> closer) {
        this.pool = pool;
        this.buckets = buckets;
        this.roster = roster;
        this.nodes = nodes;
        this.capacity = capacity;
        this.closer = closer;
    }

    /** Deals with the connects that have ended, run out of time or lost their bucket. */
    @GuardedBy(HELD)
    public void collect(long now) {
        Set<BucketSlot<C>> reclaimed = new HashSet<>(buckets.reclaimedSlots());
        long timeout = buckets.settings().connectTimeout();
        for (Iterator<Attempt> each = attempts.iterator(); each.hasNext(); ) {
            Attempt attempt = each.next();
            if (reclaimed.contains(attempt.slot)) {
                attempt.giveUpSlot();
            }
            if (attempt.call.isDone()) {
                boolean admitted = nodes.admits(attempt.node, attempt.reached);
                place(attempt, admitted, now);
                each.remove();
                record(attempt, admitted, now);
            } else if (!attempt.lost && attempt.node.watch.hasOvertaken(attempt.startedAt, now)) {
                attempt.lost = true;
                attempt.overdue = true;
                attempt.giveUpSlot();
                attempt.node.connections--;
            } else if (!attempt.overdue && now - attempt.startedAt >= timeout) {
                attempt.overdue = true;
                attempt.giveUpSlot();
                fail(attempt, Fault.overdue(timeout), attempt.startedAt);
            }
        }
    }

    /** Starts what connects it may. Returns when it next has something to do. */
    @GuardedBy(HELD)
    public long fill(long now) {
        long timeout = buckets.settings().connectTimeout();
        List<BucketSlot<C>> starting = slotsToFill(now);
        // Once a connect runs, recording it must not fail for lack of memory.
        attempts.ensureCapacity(attempts.size() + starting.size());
        for (BucketSlot<C> slot : starting) {
            WatchedNode node = roster.of(slot);
            attempts.add(new Attempt(slot, node, node.gate.isFailing(), Duration.ofNanos(timeout)));
            slot.beginConnect();
            node.connections++;
        }
        long due = Scheduler.NEVER;
        for (WatchedNode node : roster.all()) {
            if (node.gate.failure != null && !wantsConnections(node, now) && node.watch.health(now) != Health.DOWN) {
                node.gate.failure = null;
            }
            due = Math.min(due, node.gate.due(now));
        }
        List<Attempt> live = live();
        return live.isEmpty() ? due : Math.min(due, live.get(0).startedAt + timeout);
    }

    /** Has the results of the connects under way closed, since they may be using old credentials. */
    @GuardedBy(HELD)
    public void flush() {
        attempts.forEach(attempt -> attempt.flushed = true);
        roster.all().forEach(node -> node.gate.allowLogin());
    }

    /** Whether no connect is under way, or waits to be tried again. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    public boolean isIdle(long now) {
        return attempts.isEmpty() && roster.all().stream().noneMatch(node -> wantsConnections(node, now));
    }

    /** How many slots on these nodes have been connecting for less than {@code age}. */
    @GuardedBy(HELD)
    public int connectingForLessThan(long age, List<WatchedNode> some, long now) {
        return (int) attempts.stream()
                .filter(attempt -> attempt.slot != null && some.contains(attempt.node) && now - attempt.startedAt < age)
                .count();
    }

    /** How long a connect that started now would probably take. */
    @GuardedBy(HELD)
    public long expectedConnectTime(long now) {
        List<Attempt> live = live();
        return Math.max(lastConnectTook, live.isEmpty() ? 0 : now - live.get(0).startedAt);
    }

    /** Runs on a worker. */
    private C open(WatchedNode node, Duration timeout) throws Exception {
        node.gate.beforeLogin();
        long start = pool.scheduler.nanos();
        boolean opened = false;
        try {
            C connection =
                    pool.database == null ? pool.connector.open(timeout) : pool.database.open(node.node.name, timeout);
            opened = true;
            pool.observers.connected(pool.scheduler.nanos() - start);
            return connection;
        } finally {
            pool.events.flight.connectEnded(pool.scheduler.nanos() - start, opened);
        }
    }

    @GuardedBy(HELD)
    private boolean wantsConnections(WatchedNode node, long now) {
        boolean unfilled = buckets.activeSlotsOn(node).stream()
                .anyMatch(slot -> slot.state() == SlotWord.EMPTY || slot.state() == SlotWord.CONNECTING);
        return buckets.mode() == Layout.Mode.RUNNING && unfilled && (capacity.room(now) > 0 || !attempts.isEmpty());
    }

    /** If not all may be filled, the node with the fewest connections goes first. */
    @GuardedBy(HELD)
    private List<BucketSlot<C>> slotsToFill(long now) {
        record Ranked<S>(S slot, int rank) {}
        long overdue = attempts.stream().filter(attempt -> attempt.overdue).count();
        if (buckets.mode() != Layout.Mode.RUNNING || overdue >= MAX_OVERDUE || capacity.room(now) <= 0) {
            return List.of();
        }
        List<Attempt> live = live();
        List<Ranked<BucketSlot<C>>> wanted = new ArrayList<>();
        for (WatchedNode node : roster.all()) {
            List<BucketSlot<C>> empty = nodes.takesConnects(node) ? emptySlots(node) : List.of();
            long running =
                    live.stream().filter(attempt -> attempt.node.equals(node)).count();
            long allowed = empty.isEmpty() ? 0 : Math.min(empty.size(), node.gate.atOnce(false, now) - running);
            for (int i = 0; i < allowed; i++) {
                wanted.add(new Ranked<>(empty.get(i), node.connections + i));
            }
        }
        int room =
                Math.min(buckets.settings().count(Setting.MAX_CONCURRENT_CONNECTS) - live.size(), capacity.room(now));
        return wanted.stream()
                .sorted(comparingInt(Ranked::rank))
                .limit(Math.max(0, room))
                .map(Ranked::slot)
                .toList();
    }

    /** Puts the result of a finished connect into a slot, or has it closed. An error leaves it to be placed again. */
    @GuardedBy(HELD)
    private void place(Attempt attempt, boolean admitted, long now) {
        if (attempt.lost) {
            attempt.lost = false;
            attempt.node.connections++;
        }
        C connection = attempt.call.result();
        if (connection == null) {
            attempt.giveUpSlot();
            attempt.node.connections--;
            return;
        }
        BucketSlot<C> slot = attempt.flushed || !admitted ? null : slotFor(attempt);
        long id = connects + 1;
        if (slot != null) {
            slot.primaryReached =
                    nodes.isForWrites(attempt.node) && !attempt.reached.server().isEmpty() ? attempt.reached : null;
            slot.fill(connection, id, pool.jitter.forConnection(id), attempt.startedAt, now, attempt.fatalErrorsBefore);
        } else {
            attempt.giveUpSlot();
            closer.closeUnwanted(connection, attempt.node, attempt.flushed ? CloseReason.FLUSHED : CloseReason.SURPLUS);
        }
        connects = id;
    }

    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private void record(Attempt attempt, boolean admitted, long now) {
        if (attempt.call.result() != null && !admitted) {
            // Names tend to move together.
            roster.all().forEach(node -> node.watch.renew());
            fail(attempt, Fault.ofOurs(new IOException("The name now leads to another server, yet to be judged")), now);
        } else if (attempt.call.result() != null) {
            lastConnectTook = now - attempt.startedAt;
            attempt.node.gate.succeeded();
            if (!attempt.reached.server().isEmpty() && !attempt.reached.standsFor(attempt.node.watch.report)) {
                attempt.node.watch.renew();
            }
        } else if (!attempt.overdue) {
            fail(attempt, attempt.call.fault(), now);
        } else {
            attempt.node.gate.failedLate(attempt.call.fault(), attempt.probe, now);
        }
    }

    /** The attempt's own slot, or else an empty one of its node, or else that of the youngest connect there. */
    @GuardedBy(HELD)
    private @Nullable BucketSlot<C> slotFor(Attempt attempt) {
        if (attempt.slot != null) {
            return attempt.slot;
        }
        List<BucketSlot<C>> empty = emptySlots(attempt.node);
        if (!empty.isEmpty()) {
            return empty.get(0);
        }
        for (int i = attempts.size() - 1; i >= 0; i--) {
            BucketSlot<C> slot = attempts.get(i).slot;
            if (slot != null && buckets.activeSlotsOn(attempt.node).contains(slot)) {
                attempts.get(i).giveUpSlot();
                return slot;
            }
        }
        return null;
    }

    @GuardedBy(HELD)
    private void fail(Attempt attempt, Fault failure, long retryFrom) {
        failures++;
        if (!pool.isClosed()) {
            attempt.node.gate.failed(failure, attempt.probe, retryFrom);
        }
    }

    /** Connects that hang on a node which is out of service must not hold up those to the others. */
    @GuardedBy(HELD)
    @SuppressWarnings("GuardedBy") // Its lambdas run at once.
    private List<Attempt> live() {
        return attempts.stream()
                .filter(attempt -> !attempt.overdue && attempt.node.serving)
                .toList();
    }

    @GuardedBy(HELD)
    private List<BucketSlot<C>> emptySlots(WatchedNode node) {
        return buckets.activeSlotsOn(node).stream()
                .filter(slot -> slot.state() == SlotWord.EMPTY)
                .toList();
    }
}
