package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.internal.settings.Cluster.Wanted.PRIMARY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.TestPools;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How a pool with {@code nodeRole=primary} finds the writable node. */
@Tag("rules")
class FailoverTest extends SimulatedCluster {
    @Test
    void onlyThePrimaryGetsBuckets() {
        prepare(PRIMARY);
        a.role = Role.REPLICA;
        c.role = Role.PRIMARY;
        start("");

        assertThat(borrow(20)).allMatch(lease -> nodeOf(lease).equals("c"));
        assertThat(states()).isEqualTo("STANDBY STANDBY SERVING");
    }

    @ParameterizedTest
    @ValueSource(strings = {"crash", "silence", "demotion"})
    void aPromotionIsFollowedWithinTwoSecondsWithNoTrafficToShowIt(String end) {
        start(PRIMARY, "");

        switch (end) {
            case "crash" -> a.crash();
            case "silence" -> a.fallSilent();
            default -> a.role = Role.REPLICA;
        }
        b.role = Role.PRIMARY;
        time.sleep(1_600);

        assertThat(nodeOf(borrow())).isEqualTo("b");
        assertThat(events(Kind.FAILOVER)).containsExactly("Node b is now the primary, in place of a");
        assertThat(events(Kind.TWO_PRIMARIES)).isEmpty();
    }

    @Test
    void workThatHangsOnASilentPrimaryDoesNotUseUpTheLimit() {
        start(PRIMARY, "connectionLimit=11 isolateCallers=false");
        borrow(8);

        a.fallSilent();
        b.role = Role.PRIMARY;
        List<Borrower> next = borrowers(9, 0);
        time.sleep(1_700);

        assertThat(next).filteredOn(borrower -> borrower.lease != null).hasSize(8);
        assertThat(b.lending.open()).isEqualTo(8);
    }

    @Test
    void oneRefusedWriteRetiresEveryConnectionAndBorrowersWaitForAWritableNode() {
        start(PRIMARY, "");
        List<Lease<Link>> held = fillAndKeep(8, 0, 5);
        a.role = Role.REPLICA;

        cluster.pool.refusedWrite("a");
        Borrower next = borrower();
        giveBack(held);
        time.sleep(10_000);

        assertThat(a.lending.open()).isZero();
        assertThat(next.waited).isNegative();
        c.role = Role.PRIMARY;
        time.sleep(150);
        assertThat(nodeOf(next.lease)).isEqualTo("c");
    }

    @Test
    void aWriteThatAHealthyPrimaryRefusesRetiresNothingElse() {
        start(PRIMARY, "");

        cluster.pool.refusedWrite("a");

        assertThat(nodeOf(borrow())).isEqualTo("a");
        assertThat(pool.statistics().connects()).isEqualTo(4);
    }

    @Test
    void aTimeoutSaysWhatEachNodeIs() {
        start(PRIMARY, "borrowTimeoutMillis=2s");
        a.crash();
        operations(pool).drainNode("c");
        time.sleep(600);

        assertThatThrownBy(pool::borrow)
                .hasMessageContainingAll(
                        "no writable node can serve: a is down (java.io.IOException: connection refused)",
                        "b is standing by as a replica, c is drained")
                .hasRootCauseMessage("connection refused");
    }

    @Test
    void failFastAppliesToAPrimaryThatIsDownAndNotToOneThatIsStillBeingSought() {
        prepare(PRIMARY);
        a.down = true;
        b.role = Role.PRIMARY;
        pool = TestPools.start("test", Changes.settings("failFast=true"), cluster, time);
        useOnce();

        b.crash();
        time.sleep(1_000);
        long before = time.millis();

        assertThatThrownBy(pool::borrow).hasMessageContaining("failFast is on");
        assertThat(time.millis()).isEqualTo(before);
    }

    @Test
    void withTwoPrimariesThePoolStaysThroughAnErrorAndAStallAndWarnsOnce() {
        start(PRIMARY, "");
        a.role = Role.READ_ONLY;
        b.role = Role.PRIMARY;
        time.sleep(1_000);
        a.role = Role.PRIMARY;
        time.sleep(2_000);

        borrow().markBroken();
        time.sleep(2_000);
        assertThat(events(Kind.TWO_PRIMARIES))
                .containsExactly("Node a also claims to be writable, but the writes have gone to another primary,"
                        + " and it has not replicated them; the pool stays with b");
        b.silent = true;
        time.sleep(3_000);

        assertThat(states()).isEqualTo("STANDBY SILENT STANDBY");
        assertThat(a.lending.links).hasSize(4).allMatch(Link::isClosed);
    }

    @Test
    void anOldPrimaryThatComesBackWritableIsNotUsed() {
        start(PRIMARY, "");
        a.crash();
        b.role = Role.PRIMARY;
        time.sleep(2_000);

        a.down = false;
        time.sleep(10_000);

        assertThat(states()).isEqualTo("STANDBY SERVING STANDBY");
        assertThat(events(Kind.TWO_PRIMARIES)).hasSize(1);
    }

    @Test
    void aStallOfTheOnlyPrimaryCostsNoConnection() {
        start(PRIMARY, "");
        List<Lease<Link>> held = borrow(8);

        a.silent = true;
        time.sleep(3_000);
        a.silent = false;
        giveBack(held);
        time.sleep(5_000);

        assertThat(states()).startsWith("SERVING");
        assertThat(a.lending.links).hasSize(8).noneMatch(Link::isClosed);
    }

    @Test
    void aSwitchoverBehindADrainFailsNoRequest() {
        start(PRIMARY, "");
        load(10);
        time.sleep(1_000);

        operations(pool).drainNode("a");
        time.sleep(310);
        a.crash();
        b.role = Role.PRIMARY;

        assertThat(sharesOver(1_000)).containsOnlyKeys("b");
        assertThat(failed).isZero();
    }
}
