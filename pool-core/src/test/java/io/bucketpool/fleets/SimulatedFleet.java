package io.bucketpool.fleets;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.Lease;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.TestPools;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.FakeScheduler;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;

/** The base of tests that run fleets in simulated time. After each, the most that was ever open is held against the limit. */
abstract class SimulatedFleet {
    @AutoClose
    final FakeScheduler time = new FakeScheduler();

    final Server database = new Server(time);
    final List<Member> members = new ArrayList<>();
    List<Server> servers = List.of(database);
    int allowed = 40;

    /** The borrows that a pool has ended under their borrowers. */
    int ended;

    /** A pool, and its load. */
    final class Member {
        final FakeCluster connector = new FakeCluster(time, servers, Cluster.Wanted.PRIMARY);
        final BucketPool<Link> pool;
        int failed;
        long firstServedAfter = -1;
        private int load;

        Member(String settings) {
            pool = TestPools.start(
                    "member", Changes.settings("bucketSize=4 maxPoolSize=64 " + settings), connector, time);
            members.add(this);
        }

        Member() {
            this("sharedLimit=40");
        }

        /** Replaces the load with this many threads, each making requests of about 200 ms. */
        Member load(int threads) {
            int mine = ++load;
            long start = time.millis();
            firstServedAfter = -1;
            for (int thread = 0; thread < threads; thread++) {
                time.execute(() -> {
                    while (load == mine) {
                        try (Lease<Link> lease = pool.borrow()) {
                            firstServedAfter = firstServedAfter < 0 ? time.millis() - start : firstServedAfter;
                            time.sleep(100 + (long) (200 * time.random()));
                            ended += lease.isOpen() ? 0 : 1;
                        } catch (BorrowException | InterruptedException e) {
                            failed++;
                        }
                    }
                });
            }
            return this;
        }

        /** Borrows this many at once, and returns none. Those that cannot be served go on waiting. */
        Member leak(int count) {
            for (int thread = 0; thread < count; thread++) {
                time.execute(() -> {
                    try {
                        pool.borrow();
                    } catch (BorrowException | InterruptedException expected) {
                        // The fleet had no more for it.
                    }
                });
            }
            return this;
        }

        int open() {
            return pool.snapshot().open();
        }

        SharedLimitSnapshot shared() {
            return pool.snapshot().shared();
        }
    }

    @AfterEach
    void theLimitHeldAndNoRequestFailed() {
        assertThat(servers)
                .allSatisfy(server -> assertThat(server.lending.mostAtOnce).isLessThanOrEqualTo(allowed));
        assertThat(members).allMatch(member -> member.failed == 0);
        assertThat(ended).isZero();
        assertThat(time.escaped).isEmpty();
        members.forEach(member -> member.load(0));
        time.sleep(3_000);
    }

    /** For a minute, once the buckets have gone cold. Its two ends can add a census for each of a few members. */
    void assertCostWhenQuiet(int questionsASecond) {
        time.sleep(150_000);
        int censuses = database.censuses;
        int queries = database.lockQueries;

        time.sleep(60_000);

        censuses = database.censuses - censuses;
        assertThat(censuses).isLessThanOrEqualTo(30 + Math.min(members.size(), 20));
        assertThat(database.lockQueries - queries - censuses).isBetween(1, 61 * questionsASecond);
    }
}
