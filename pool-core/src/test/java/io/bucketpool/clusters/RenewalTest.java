package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.internal.settings.Cluster.Wanted.ANY;
import static io.bucketpool.internal.settings.Cluster.Wanted.PRIMARY;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.BucketPool;
import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.TestPools;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeCluster.Session;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How a control connection that works is replaced. */
@Tag("rules")
class RenewalTest extends SimulatedCluster {
    @ParameterizedTest
    @CsvSource({"flush, 0", "flush, 6000", "lifetime, 0", "lifetime, 6000"})
    void everyControlConnectionIsRenewedAndNoNodeLooksDown(String cause, long loginMillis) {
        start(ANY, "");
        time.sleep(2_000);
        List<Session> old = controls();
        cluster.servers.forEach(server -> server.loginMillis = loginMillis);

        if (cause.equals("flush")) {
            operations(pool).flush();
        } else {
            configure("maxLifetimeMillis=20s");
        }
        time.sleep(cause.equals("flush") ? loginMillis + 100 : 25_000);

        assertThat(controls()).hasSize(3).doesNotContainAnyElementsOf(old);
        assertThat(events(Kind.NODE_DOWN)).isEmpty();
    }

    @Test
    void aPoolThatServesKeepsItsControlConnectionsForTheirLifetime() {
        start(PRIMARY, "maxLifetimeMillis=1m");

        time.sleep(59_000);

        assertThat(cluster.servers).allMatch(server -> server.controlAttempts.size() == 1);
    }

    @Test
    void renewalsUnderLoadStayWithinConnectionLimitAndHoldUpNoBorrower() {
        start(PRIMARY, "connectionLimit=7 maxLifetimeMillis=20s");
        cluster.servers.forEach(server -> server.loginMillis = 500);
        load(2);
        List<Session> old = controls();

        int most = 0;
        for (int step = 0; step < 500; step++) {
            time.sleep(50);
            most = Math.max(
                    most, cluster.servers.stream().mapToInt(Server::sessions).sum());
        }

        assertThat(most).isEqualTo(7);
        assertThat(controls()).doesNotContainAnyElementsOf(old);
        assertThat(longestWait).isLessThan(500);
        assertThat(failed).isZero();
    }

    @Test
    void aMemberOfAFullFleetKeepsItsPermitsAndTheLimit() throws Exception {
        startAlone("sharedLimit=8");
        BucketPool<Link> rival = TestPools.start(
                "rival", Changes.settings("bucketSize=4 sharedLimit=8"), new FakeCluster(time, List.of(a), ANY), time);
        load(10);
        for (int waiter = 0; waiter < 8; waiter++) {
            time.execute(() -> waitFor(rival));
        }
        time.sleep(3_000);
        a.loginMillis = 700;

        for (int round = 0; round < 5; round++) {
            Session old = cluster.control;
            operations(pool).flush();
            time.sleep(4_000);
            assertThat(a.controls).hasSize(2).doesNotContain(old);
            assertThat(pool.snapshot().open()).isEqualTo(4);
        }

        assertThat(a.mostSessions).isEqualTo(8 + 2);
        assertThat(events(Kind.SHARED_LIMIT)).isEmpty();
        assertThat(failed).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void theOldConnectionStaysWhileNoNewOneCanBeOpened(boolean fleet) {
        if (fleet) {
            startAlone("sharedLimit=8");
        } else {
            start(PRIMARY, "");
        }
        Session old = a.controls.get(0);
        cluster.refusesControl = true;

        try (LogCapture log = new LogCapture()) {
            operations(pool).flush();
            time.sleep(100_000);
            assertThat(log.warnings())
                    .hasSize(cluster.servers.size())
                    .allMatch(line -> line.contains("stays as it is") && line.contains("too many clients"));
        }

        assertThat(a.controls).containsExactly(old);
        assertThat(a.controlAttempts).hasSizeLessThan(15);
        giveBack(borrow(8));
        cluster.refusesControl = false;
        time.sleep(61_000);
        assertThat(a.controls).hasSize(1).doesNotContain(old);
    }

    @Test
    void aRenewalWaitsForASlowQuestionThatHoldsPermits() {
        startAlone("sharedLimit=8");
        time.sleep(5_000);
        Session old = cluster.control;
        a.answerMillis = 3_000;
        configure("sharedLimit=9");
        time.sleep(100);
        a.answerMillis = 1;

        operations(pool).flush();
        time.sleep(2_500);
        assertThat(old.isCut).isFalse();
        time.sleep(1_000);

        assertThat(a.controls).hasSize(1).doesNotContain(old);
    }

    @Test
    void aRefusedRenewalIsNotTriedAgainUntilALoginHasWorked() {
        start(PRIMARY, "minBuckets=0");
        Session old = a.controls.get(0);
        a.refusesLogins = true;

        operations(pool).flush();
        time.sleep(100_000);
        assertThat(a.controlAttempts).hasSize(2);
        assertThat(states()).startsWith("SERVING");

        a.refusesLogins = false;
        useOnce();
        time.sleep(100);
        assertThat(a.controls).hasSize(1).doesNotContain(old);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "connectionLimit=7", "sharedLimit=4"})
    void aNameThatMovesToAServerThatWasNotListedIsFollowedWithinTwoSeconds(String limit) {
        start(PRIMARY, limit);
        Server next = new Server(time);
        next.role = Role.PRIMARY;
        a.role = Role.REPLICA;
        time.sleep(10_000);
        int attempts = b.controlAttempts.size();

        cluster.routes.set(0, next);
        time.sleep(1_500);

        assertThat(attempts).isBetween(9, 12);
        assertThat(next.controls).hasSize(1);
        assertThat(a.sessions()).isZero();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aMemberFollowsANameThatMovesThoughNoNodeCanGrantItAPermit(boolean borrowed) {
        start(PRIMARY, "sharedLimit=4");
        borrow(borrowed ? 1 : 0);
        time.sleep(10_000);
        Server next = new Server(time);
        next.role = Role.PRIMARY;

        a.role = Role.REPLICA;
        cluster.routes.set(0, next);
        time.sleep(2_000);

        assertThat(next.controls).hasSize(1);
        assertThat(a.controls).isEmpty();
    }

    @Test
    void namesThatSwapAreFollowedWithinTwoSeconds() {
        start(PRIMARY, "");
        time.sleep(2_000);

        a.role = Role.REPLICA;
        b.role = Role.PRIMARY;
        Collections.swap(cluster.routes, 0, 1);
        time.sleep(2_000);

        assertThat(states()).isEqualTo("SERVING STANDBY STANDBY");
        assertThat(b.lending.links).contains(useOnce());
    }

    @Test
    void whileNoNodeCanServeSlowLoginsAreRepeatedLessOften() {
        start(PRIMARY, "");
        b.loginMillis = 6_000;
        a.role = Role.REPLICA;

        time.sleep(90_000);

        assertThat(b.controlAttempts).hasSizeBetween(9, 14);
        assertThat(events(Kind.NODE_DOWN)).isEmpty();
    }

    @Test
    void withoutNodesTheCountMovesToTheServerThatANewConnectionHasReached() {
        startAlone("sharedLimit=8");
        time.sleep(2_000);
        b.role = Role.PRIMARY;
        cluster.routes.set(0, b);

        List<Lease<Link>> held = borrow(5);
        time.sleep(100);

        assertThat(List.of(a.controls.size(), b.controls.size())).containsExactly(0, 1);
        assertThat(a.locks).isEmpty();
        assertThat(pool.snapshot().shared().granted()).isEqualTo(8);
        assertThat(held).allMatch(Lease::isOpen);
    }

    private void startAlone(String settings) {
        prepare(PRIMARY);
        cluster = new FakeCluster(time, List.of(a), PRIMARY);
        start(settings);
    }

    private static void waitFor(BucketPool<Link> rival) {
        try {
            rival.borrow();
        } catch (BorrowException | InterruptedException e) {
            assertThat(e).hasMessageContaining("sharedLimit");
        }
    }

    private List<Session> controls() {
        return cluster.servers.stream()
                .flatMap(server -> server.controls.stream())
                .toList();
    }
}
