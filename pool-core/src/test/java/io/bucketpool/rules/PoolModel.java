package io.bucketpool.rules;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.BucketSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.PoolSettings;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.PoolStatistics;
import io.bucketpool.Setting;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlotSnapshot.State;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.FakeScheduler;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServer;
import javax.management.ObjectName;

/**
 * What must be true of a simulated pool, given what its borrowers and its operator have done. The model says nothing
 * of which free connection is lent, or to which waiter.
 */
final class PoolModel {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    private final BucketPool<Link> pool;
    private final FakeConnector database;
    private final FakeScheduler time;

    final Map<Lease<Link>, Link> held = new LinkedHashMap<>();
    final List<Thread> borrowing = new ArrayList<>();
    PoolSettings settings;
    boolean suspended;
    long resumes;

    private final Set<Link> neverAgain = new HashSet<>();
    private final Set<Long> reclaimed = new HashSet<>();
    private final Set<Long> gone = new HashSet<>();
    private Set<Long> present = Set.of();
    private long lastFatalError;
    private long borrows;
    private long timeouts;

    PoolModel(BucketPool<Link> pool, FakeConnector database, FakeScheduler time) {
        this.pool = pool;
        this.database = database;
        this.time = time;
        this.settings = pool.settings();
        // The first connects are over, and a limit that the first step sets cannot have applied to them.
        database.mostAtOnce = 0;
    }

    /** Borrows on this thread, and judges the outcome at the instant that it comes. */
    void borrow() {
        long deadline = time.millis() + settings.millis(Setting.BORROW_TIMEOUT_MILLIS);
        long suspension = suspended ? resumes : -1;
        borrowing.add(Thread.currentThread());
        try {
            lent(pool.borrow());
            assertThat(suspension).as("lent during a suspension").isNotEqualTo(resumes);
            assertThat(time.millis()).isLessThanOrEqualTo(deadline);
        } catch (BorrowException e) {
            timeouts++;
            assertThat(time.millis()).as("the time of a failed borrow").isEqualTo(deadline);
        } catch (InterruptedException e) {
            // The checks after the step show whether it took a connection with it.
        } finally {
            borrowing.remove(Thread.currentThread());
        }
    }

    void broke(Link link) {
        neverAgain.add(link);
        lastFatalError = time.millis();
    }

    void retired(List<Link> links) {
        neverAgain.addAll(links);
    }

    /** For after each step, once the pool has settled. */
    void check() throws JMException {
        assertThat(time.escaped).isEmpty();
        PoolSnapshot snapshot = pool.snapshot();
        assertThat(pool.settings()).isEqualTo(settings);
        assertThat(snapshot.suspended()).isEqualTo(suspended);
        checkConnections(snapshot);
        checkWaiters(snapshot);
        checkBuckets(snapshot);
        checkLimits(snapshot);
        checkMBeans(snapshot);
        PoolStatistics statistics = pool.statistics();
        assertThat(statistics.borrows()).as("borrows").isEqualTo(borrows);
        assertThat(statistics.timeouts()).as("timeouts").isEqualTo(timeouts);
    }

    private void lent(Lease<Link> lease) {
        Link link = lease.connection();
        assertThat(held.containsValue(link)).as("lent twice").isFalse();
        assertThat(neverAgain.contains(link))
                .as("lent though broken or flushed")
                .isFalse();
        assertThat(link.dirty).as("lent without a reset").isFalse();
        assertThat(time.millis() - link.openedAt).as("age").isLessThan((long)
                settings.get(Setting.MAX_LIFETIME_MILLIS));
        assertThat(Math.max(link.openedAt, link.checkedAt))
                .as("last known to work")
                .isGreaterThanOrEqualTo(lastFatalError);
        assertThat(pool.snapshot().buckets())
                .as("lent from a reclaimed bucket")
                .noneMatch(bucket -> reclaimed.contains(bucket.id())
                        && bucket.slots().stream().anyMatch(slot -> slot.connectionId() == lease.connectionId()));
        held.put(lease, link);
        borrows++;
    }

    private void checkConnections(PoolSnapshot snapshot) {
        assertThat(held.keySet()).as("leases ended under their borrowers").allMatch(Lease::isOpen);
        assertThat(held.values()).as("closed under their borrowers").noneMatch(PoolModel::isLetGo);
        assertThat(links(snapshot, state -> state == State.IN_USE || state == State.LONG_HELD))
                .as("in use")
                .containsExactlyInAnyOrderElementsOf(held.values());
        assertThat(links(snapshot, state -> state != State.CLOSING))
                .as("every connection is in one slot, or has been let go")
                .containsExactlyInAnyOrderElementsOf(
                        database.links.stream().filter(link -> !isLetGo(link)).toList());
        assertThat(database.links).as("closed twice").noneMatch(link -> link.closesBegun > 1);
    }

    private void checkWaiters(PoolSnapshot snapshot) {
        int checks = links(snapshot, State.CHECKING::equals).size();
        assertThat(borrowing.size()).as("borrowers").isBetween(snapshot.waiting(), snapshot.waiting() + checks);
        if (!suspended && snapshot.waiting() > 0) {
            assertThat(links(snapshot, State.IDLE::equals))
                    .as("idle beside a waiter")
                    .isEmpty();
        }
    }

    private void checkBuckets(PoolSnapshot snapshot) {
        Set<Long> ids = snapshot.buckets().stream().map(BucketSnapshot::id).collect(toSet());
        assertThat(ids).hasSameSizeAs(snapshot.buckets()).noneMatch(gone::contains);
        present.stream().filter(id -> !ids.contains(id)).forEach(gone::add);
        present = ids;
        for (BucketSnapshot bucket : snapshot.buckets()) {
            if (bucket.state() == BucketSnapshot.State.RECLAIMED) {
                reclaimed.add(bucket.id());
                assertThat(bucket.slots())
                        .as("a reclaimed bucket")
                        .noneMatch(slot -> slot.state() == State.IDLE || slot.state() == State.CONNECTING)
                        .anyMatch(slot -> slot.state() != State.EMPTY);
            } else {
                assertThat(reclaimed).doesNotContain(bucket.id());
                int size = settings.count(Setting.BUCKET_SIZE);
                int left = settings.count(Setting.MAX_POOL_SIZE) - bucket.position() * size;
                assertThat(bucket.size()).isEqualTo(settings.isBucketSizeGiven() ? size : Math.min(size, left));
            }
        }
    }

    private void checkLimits(PoolSnapshot snapshot) {
        int minimum = suspended ? 0 : settings.count(Setting.MIN_BUCKETS);
        assertThat(snapshot.activeBuckets()).isBetween(minimum, settings.count(Setting.BUCKET_COUNT));
        int limit = settings.count(Setting.CONNECTION_LIMIT);
        if (limit > 0) {
            assertThat(database.mostAtOnce).as("open as a connect began").isLessThanOrEqualTo(limit);
        }
        database.mostAtOnce = 0;
    }

    private void checkMBeans(PoolSnapshot snapshot) throws JMException {
        Map<String, Object> published = new HashMap<>();
        ObjectName buckets = new ObjectName("io.bucketpool:type=Bucket,pool=" + pool.name() + ",*");
        for (ObjectName name : SERVER.queryNames(buckets, null)) {
            published.put(name.getKeyProperty("id"), SERVER.getAttribute(name, "InUse"));
        }
        Map<String, Object> expected = new HashMap<>();
        snapshot.buckets().forEach(bucket -> expected.put(Long.toString(bucket.id()), bucket.inUse()));
        assertThat(published).as("the bucket MBeans").isEqualTo(expected);
    }

    private List<Link> links(PoolSnapshot snapshot, Predicate<State> which) {
        Stream<SlotSnapshot> slots = snapshot.buckets().stream().flatMap(bucket -> bucket.slots().stream());
        return slots.filter(slot -> slot.connectionId() > 0 && which.test(slot.state()))
                .map(slot -> database.links.get(Integer.parseInt(slot.remoteId())))
                .toList();
    }

    private static boolean isLetGo(Link link) {
        return link.closesBegun > 0 || link.aborted;
    }
}
