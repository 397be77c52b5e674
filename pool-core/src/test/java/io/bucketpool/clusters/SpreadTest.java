package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.internal.settings.Cluster.Wanted.ANY;
import static io.bucketpool.internal.settings.Cluster.Wanted.REPLICA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Lease;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How work and buckets are shared among nodes that come and go. */
@Tag("rules")
class SpreadTest extends SimulatedCluster {
    @ParameterizedTest
    @CsvSource({
        "1, minBuckets=1",
        "1, minBuckets=0",
        "7, minBuckets=1",
        "30, minBuckets=1",
        "60, minBuckets=9",
        "30, connectionLimit=12"
    })
    void workIsEvenAtAnyLoad(int threads, String setting) {
        start(ANY, "bucketCount=9 " + setting);
        load(threads);
        time.sleep(3_000);

        assertEven(sharesOver(10_000), 3);
        assertThat(failed).isZero();
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "1, 1", "6, 2"})
    void eachNodesBucketsGoColdAndClose(int minBuckets, int left) {
        start(ANY, "bucketCount=9 reclaimDelayMillis=5s minBuckets=" + minBuckets);
        giveBack(borrow(36));
        assertThat(bucketsOnEach()).containsOnly(3);

        time.sleep(15_000);

        assertThat(bucketsOnEach()).containsOnly(left);
        assertThat(cluster.servers).allMatch(server -> server.lending.open() == 4 * left);
    }

    @Test
    void theMaximumAndTheLimitCoverAllNodesTogether() {
        start(ANY, "bucketCount=4 borrowTimeoutMillis=1s");
        List<Lease<Link>> held = borrow(16);
        assertThatThrownBy(pool::borrow).hasMessageContaining("16 of 16 in use");

        configure("connectionLimit=9");
        giveBack(held);
        time.sleep(3_000);

        assertThat(cluster.servers).allMatch(server -> server.sessions() == 3);
        assertThatThrownBy(() -> configure("connectionLimit=3")).hasMessageContaining("keeps 3 for control");
    }

    @Test
    void noConnectionEverChangesNode() {
        start(ANY, "bucketCount=9 reclaimDelayMillis=1s");
        List<Lease<Link>> held = fillAndKeep(36, 1, 14, 25, 33, 34, 35);

        operations(pool).defragment();
        configure("bucketSize=3");
        time.sleep(5_000);

        Map<Long, String> shownOn = new HashMap<>();
        pool.snapshot()
                .buckets()
                .forEach(bucket -> bucket.slots().forEach(slot -> shownOn.put(slot.connectionId(), bucket.node())));
        assertThat(held).allMatch(lease -> nodeOf(lease).equals(shownOn.get(lease.connectionId())));
        assertThat(pool.statistics().moves()).isPositive();
    }

    @Test
    void fromItsFirstFatalErrorANodeIsNeitherLentNorWaitedFor() {
        start(ANY, "validateAfterIdleMillis=1h");
        Lease<Link> first = borrow();
        String broken = nodeOf(first);
        cluster.servers.get(broken.charAt(0) - 'a').fallSilent();
        long before = time.millis();

        first.markBroken();

        assertThat(borrow(8)).noneMatch(lease -> nodeOf(lease).equals(broken));
        assertThat(time.millis()).isEqualTo(before);
    }

    @Test
    void oneLostConnectionCostsAHealthyNodeNothingElse() {
        start(ANY, "");
        Lease<Link> lost = borrow();

        lost.markBroken();
        lost.close();
        List.copyOf(b.controls).forEach(FakeCluster.Session::end);
        time.sleep(1_000);

        assertThat(pool.statistics().connects()).isEqualTo(13);
        assertThat(events(Kind.NODE_DOWN)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"24, bucketCount=6", "72, bucketCount=18", "24, connectionLimit=15"})
    void aDeadNodeIsProbedWithBackOffAndTakesItsShareBackInSteps(int threads, String setting) {
        start(ANY, setting);
        b.lending.connectMillis = 20;
        load(threads);
        time.sleep(2_000);
        int onB = pool.snapshot().nodes().get(1).inUse();

        b.crash();
        time.sleep(10_000);

        assertThat(failed).isBetween(1, onB + 1);
        assertThat(states()).isEqualTo("SERVING DOWN SERVING");
        assertThat(b.controlAttempts).hasSizeBetween(5, 16);
        assertThat(events(Kind.NODE_DOWN)).allMatch(message -> message.startsWith("Node b is down"));

        b.down = false;
        b.lending.mostConnecting = 0;
        time.sleep(12_000);

        assertEven(sharesOver(3_000), 3);
        assertThat(b.lending.mostConnecting).isLessThanOrEqualTo(12);
    }

    @Test
    void aSilentNodeGivesItsBucketsToTheOthersAndItsWorkFailsInTheEnd() {
        start(ANY, "bucketCount=3");
        List<Lease<Link>> held = borrow(12);
        c.fallSilent();

        Borrower waiting = borrower();
        time.sleep(1_600);

        assertThat(states()).isEqualTo("SERVING SERVING SILENT");
        assertThat(nodeOf(waiting.lease)).isNotEqualTo("c");
        time.sleep(25_000);
        assertThat(held).allMatch(Lease::isOpen);
        time.sleep(6_000);
        assertThat(held.stream().filter(Lease::isOpen).map(this::nodeOf))
                .hasSize(8)
                .doesNotContain("c");
    }

    @Test
    void workOnAHostThatHasLostItsPowerFailsThoughConnectsFailAtOnce() {
        start(ANY, "bucketCount=3");
        List<Lease<Link>> held = borrow(12);

        c.poweredOff = true;
        time.sleep(32_000);

        assertThat(held.stream().filter(Lease::isOpen).map(this::nodeOf))
                .hasSize(8)
                .doesNotContain("c");
    }

    @Test
    void anOverloadedNodeIsLeftAloneUntilItAnswersPromptly() {
        start(ANY, "");

        b.answerMillis = 1_100;
        time.sleep(20_000);
        assertThat(b.lending.links).hasSize(4);

        b.answerMillis = 1;
        time.sleep(7_000);
        assertThat(b.lending.open()).isEqualTo(4);
    }

    @Test
    void aNodeThatRefusedALoginComesBackWhileTheOthersServeEveryone() {
        prepare(ANY);
        b.refusesLogins = true;
        start("");
        b.refusesLogins = false;

        time.sleep(16_000);

        assertThat(states()).isEqualTo("SERVING SERVING SERVING");
    }

    @Test
    void requestsThatBorrowInAFixedPatternStillUseEveryNodeForEachStep() {
        start(ANY, "");
        for (int request = 0; request < 300; request++) {
            served.merge(cluster.nodeOf(useOnce()), 1, Integer::sum);
            useOnce();
            useOnce();
        }

        assertThat(served.values()).hasSize(3).allMatch(count -> count > 80);
    }

    @Test
    void aNodeThatIsFullLeavesItsPlaceToTheOthers() {
        prepare(ANY);
        a.lending.capacity = 0;
        start("bucketCount=3");

        assertThat(borrow(12)).noneMatch(lease -> nodeOf(lease).equals("a"));
        assertThat(time.millis()).isLessThan(500);
    }

    @Test
    void aWrongPasswordCostsEachNodeOneLogin() {
        prepare(ANY);
        cluster.servers.forEach(server -> server.refusesLogins = true);
        start("");

        time.sleep(120_000);

        assertThat(cluster.servers).allMatch(server -> server.controlAttempts.size() == 1);
    }

    @Test
    void aDrainedNodeGetsNoBorrowerAndSaysWhenItIsEmpty() {
        start(ANY, "");
        Lease<Link> onA = borrow(3).stream()
                .filter(lease -> nodeOf(lease).equals("a"))
                .findAny()
                .orElseThrow();

        operations(pool).drainNode("a");

        assertThat(borrow(10)).noneMatch(lease -> nodeOf(lease).equals("a"));
        time.sleep(90_000);
        assertThat(onA.isOpen()).isTrue();
        assertThat(states()).startsWith("DRAINING");
        onA.close();
        time.sleep(10);
        assertThat(states()).startsWith("DRAINED");
        assertThat(a.sessions()).isZero();
        assertThat(events(Kind.NODE_DRAINED)).hasSize(1);
        assertThatThrownBy(() -> operations(pool).drainNode("d"))
                .hasMessageContaining("has no node")
                .hasMessageContaining("a, b, c");
    }

    @Test
    void aRollingRestartFailsNoRequest() {
        start(ANY, "bucketCount=6");
        load(20);
        for (int index = 0; index < 3; index++) {
            time.sleep(3_000);
            operations(pool).drainNode(cluster.cluster().nodes().get(index));
            time.sleep(310);
            assertThat(cluster.servers.get(index).sessions()).isZero();
            cluster.servers.get(index).crash();
            time.sleep(1_000);
            cluster.servers.get(index).down = false;
            operations(pool).resumeNode(cluster.cluster().nodes().get(index));
        }
        time.sleep(5_000);

        assertEven(sharesOver(5_000), 3);
        assertThat(failed).isZero();
        assertThat(longestWait).isLessThan(100);
    }

    @Test
    void replicasServeAndThePrimaryOnlyWhileThereIsNone() {
        start(REPLICA, "");
        load(4);
        assertEven(sharesOver(5_000), 2);
        assertThat(a.lending.links).isEmpty();

        b.crash();
        c.crash();
        time.sleep(1_000);
        assertThat(sharesOver(1_000)).containsOnlyKeys("a");

        c.down = false;
        time.sleep(6_000);
        assertThat(sharesOver(1_000)).containsOnlyKeys("c");
    }

    @Test
    void drainingOrClosingThePoolLeavesNoSessionOnAnyNode() {
        start(ANY, "");

        operations(pool).drain();
        time.sleep(10);
        assertThat(cluster.servers).allMatch(server -> server.sessions() == 0);

        operations(pool).resume();
        useOnce();
        pool.close();
        assertThat(cluster.servers).allMatch(server -> server.sessions() == 0);
    }

    private static void assertEven(Map<String, Integer> shares, int nodes) {
        assertThat(shares).hasSize(nodes);
        assertThat(shares.values()).allSatisfy(share -> assertThat(share).isBetween(100 / nodes - 5, 100 / nodes + 5));
    }
}
