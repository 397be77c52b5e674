package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolEvent;
import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.history.Setup;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes come and go with {@code nodesFile}, and borrowers do not notice. */
@Tag("rules")
class ChangingNodesTest extends SimulatedReplication {
    /** Long enough for a list to stand and be applied. */
    private static final int APPLIED = 4_500;

    @Test
    void anAddedNodeTakesItsShareAndARemovedOneIsDrained() {
        start(Wanted.ANY, "a", "bucketCount=12");
        load(20);
        time.sleep(2_000);

        list("a b");
        time.sleep(20_000);
        assertThat(sharesOver(5_000).get("b")).isBetween(40, 60);

        long borrows = pool.statistics().borrows();
        list("b c");
        time.sleep(APPLIED + 500);
        assertThat(names()).isEqualTo("b c");
        assertThat(a.sessions()).isZero();
        assertThat(pool.statistics().borrows()).isGreaterThan(borrows + 400);
        assertThat(failed).isZero();
        assertThat(pool.recentEvents())
                .filteredOn(event -> event.kind() == PoolEvent.Kind.NODES_CHANGED)
                .map(PoolEvent::details)
                .containsExactly(
                        Map.of("setting", "nodes", "oldValue", "a", "newValue", "a, b"),
                        Map.of("setting", "nodes", "oldValue", "a, b", "newValue", "b, c"));
    }

    @Test
    void workOnARemovedNodeFinishesAndTheNodeCanComeBackMeanwhile() {
        start(Wanted.ANY, "a", "");
        Lease<Link> held = borrow();

        relist("b");
        assertThat(node("a").state()).isEqualTo(State.DRAINING);
        assertThat(node("a").reason()).isEqualTo("it has left nodesFile");
        assertThatThrownBy(() -> operations(pool).resumeNode("a")).hasMessageContaining("list it there");
        relist("a b");
        assertThat(serving()).isEqualTo("ab");
        relist("b");
        assertThat(held.isOpen()).isTrue();

        giveBack(List.of(held));
        time.sleep(100);
        assertThat(names()).isEqualTo("b");
        assertThat(events(PoolEvent.Kind.NODE_DRAINED)).hasSize(1);
    }

    @Test
    void aListThatHasNotStoodIsNotActedOn() {
        start(Wanted.ANY, "a b c", "");
        for (String half : List.of("a", "", "a b", "a", "a b c")) {
            list(half);
            time.sleep(2_900);
            assertThat(pool.snapshot().nodesProblem()).isEmpty();
        }
        list("a");
        time.sleep(1_100);
        time.pause(60_000);
        time.sleep(100);

        assertThat(events(PoolEvent.Kind.NODES_CHANGED)).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''             | it lists no node
            '# a'          | it lists no node
            a me:MARKER@b  | entry 2 is not a host
            c c            | it lists c twice
            missing        | there is no such file
            """)
    void aWrongFileChangesNothingAndIsNamedOnce(String text, String why) throws IOException {
        start(Wanted.ANY, "a b", "");
        try (LogCapture log = new LogCapture()) {
            list(text);
            if (text.equals("missing")) {
                Files.delete(nodesFile);
            }
            time.sleep(20_000);
            assertThat(log.warnings()).singleElement().asString().contains(why);
        }
        assertThat(serving()).isEqualTo("ab");
        assertThat(pool.snapshot().nodesProblem())
                .contains(nodesFile.toString(), why)
                .doesNotContain("MARKER");

        relist("b c");
        assertThat(serving()).isEqualTo("bc");
        assertThat(pool.snapshot().nodesProblem()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"bucketCount=6", "bucketCount=1 minBuckets=1", "minBuckets=0"})
    void theLastServingNodeStaysUntilAnotherLends(String sizes) {
        start(Wanted.ANY, "a", sizes);
        load(2);
        b.down = true;

        relist("b");
        assertThat(sharesOver(10_000)).containsOnlyKeys("a");
        assertThat(node("a").reason()).isEqualTo("it has left nodesFile, and stays until another node serves");

        b.down = false;
        b.lending.capacity = 0;
        assertThat(sharesOver(70_000)).containsOnlyKeys("a");

        b.lending.capacity = Integer.MAX_VALUE;
        time.sleep(32_000);
        assertThat(names()).isEqualTo("b");
        assertThat(failed).isZero();
    }

    @Test
    void noBorrowerWaitsForTheSlowLoginsOfASuccessor() {
        start(Wanted.ANY, "a", "bucketCount=6");
        load(2);
        b.loginMillis = 2_500;

        relist("b");
        time.sleep(10_000);

        assertThat(names()).isEqualTo("b");
        assertThat(longestWait).isLessThan(100);
    }

    @Test
    void readsGoFromOneReplicaToTheNextAndNotToThePrimary() {
        start(Wanted.REPLICA, "a b", "");
        load(4);
        c.loginMillis = 500;

        list("a c");

        assertThat(sharesOver(10_000)).containsOnlyKeys("b", "c");
        assertThat(names()).isEqualTo("a c");
    }

    @Test
    void aPoolThatHasNoConnectionOrIsSuspendedFollowsTheFileToo() {
        start(Wanted.ANY, "a b", "minBuckets=0");
        relist("c b");
        assertThat(names()).isEqualTo("c b");

        operations(pool).suspend();
        time.sleep(120_000);
        relist("a");
        assertThat(names()).startsWith("a");
        operations(pool).resume();
        time.sleep(2_000);
        assertThat(names()).isEqualTo("a");
    }

    @Test
    void theBucketsMakeRoomUnderConnectionLimitBeforeANodeIsAsked() {
        start(Wanted.ANY, "a", "connectionLimit=5");
        List<Lease<Link>> held = borrow(4);

        relist("a b");
        assertThat(b.controlAttempts).isEmpty();
        giveBack(held);
        time.sleep(5_000);
        assertThat(serving()).isEqualTo("ab");
        assertThat(a.sessions() + b.sessions()).isEqualTo(5);
        assertThat(Internals.engine(pool).history.read().setup())
                .extracting(Setup::maximum, Setup::reserved)
                .containsExactly(3, 2);

        relist("a b c c2 c3");
        assertThat(names()).isEqualTo("a b");
        assertThat(pool.snapshot().nodesProblem()).endsWith("connectionLimit must be at least 6");
        configure("connectionLimit=6");
        time.sleep(1_500);
        assertThat(names()).isEqualTo("a b c c2 c3");
        assertThat(pool.snapshot().effectiveMaxPoolSize()).isOne();
    }

    @Test
    void aLimitWithRoomForOneConnectionDoesNotHoldUpTheHandover() {
        start(Wanted.ANY, "a", "connectionLimit=3");
        load(1);

        relist("b");
        time.sleep(3_000);

        assertThat(names()).isEqualTo("b");
        assertThat(failed).isZero();
    }

    @Test
    void aFleetsLocksMoveWithItsPrimarysNameAndNoneIsLeftBehind() {
        start(Wanted.AUTO, "a1 b", "sharedLimit=8");
        load(12);
        time.sleep(3_000);
        var before = List.copyOf(a.controls);

        relist("a2 b");
        // The fleet keeps a floor for the old name for ten seconds, as for any member that vanishes.
        time.sleep(12_000);

        assertThat(names()).isEqualTo("a2 b");
        assertThat(a.lending.mostAtOnce).isEqualTo(8);
        assertThat(pool.snapshot().open()).isEqualTo(8);
        assertThat(a.locks.values()).isNotEmpty().doesNotContainAnyElementsOf(before);
        assertThat(failed).isZero();
    }

    @Test
    void nothingIsKeptOfNodesThatAreReplacedAgainAndAgain() {
        hasTuningFile = true;
        start(Wanted.REPLICA, "a b0", "");
        load(2);
        List<WeakReference<Object>> former = new ArrayList<>();
        for (int change = 1; change <= 8; change++) {
            former.add(new WeakReference<>(Internals.engine(pool).pool.nodes.get(1)));
            relist("a b" + change);
        }
        time.sleep(10_000);

        assertThat(names()).isEqualTo("a b8");
        await().untilAsserted(() -> {
            System.gc();
            assertThat(former).allMatch(node -> node.get() == null);
        });
        assertThat(folder.resolve("tuning.nodes"))
                .content()
                .contains("node.b8=")
                .doesNotContain("node.b7=");
        assertThat(failed).isZero();
    }

    @Test
    void listsOfNodesThatNeverAnswerDoNotPileUp() {
        start(Wanted.ANY, "a", "");
        b.down = true;
        for (int change = 1; change <= 5; change++) {
            relist("b" + change);
        }
        assertThat(names()).isEqualTo("b5 a");

        operations(pool).drainNode("a");
        time.sleep(1_000);
        assertThat(names()).isEqualTo("b5");
    }

    private void start(Wanted wanted, String nodes, String more) {
        role = wanted;
        settings = "borrowTimeoutMillis=5s " + more;
        replicate(Kind.POSTGRESQL);
        list(nodes);
        startPool();
    }

    private void relist(String nodes) {
        list(nodes);
        time.sleep(APPLIED);
    }
}
