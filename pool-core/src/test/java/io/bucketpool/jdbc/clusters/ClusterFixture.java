package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import io.bucketpool.testing.jdbc.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real cluster for each test, with a shop before it. A test that makes numbered writes fails if any of them strays. */
@Timeout(300)
@AtEveryDepth
abstract class ClusterFixture {

    /** Longer than a pool waits for a node that it has not heard, or before it believes in a promotion. */
    static final int LONG_OUTAGE_MILLIS = 4_000;

    /** The cluster, where it has replicas. */
    Replication cluster;

    Shop shop;
    NumberedWrites writes;

    @TempDir
    private Path folder;

    private Cluster servers;
    private int lastNumber;

    interface Launch<C> {
        C get() throws SQLException;
    }

    @AfterEach
    void checkAndStop() throws IOException, SQLException {
        try (Cluster lastOfAll = servers;
                Shop pool = shop;
                NumberedWrites made = writes) {
            if (made != null) {
                made.assertNoneStrayed();
            }
        }
    }

    /** @param sample the setups that are run at the usual depth */
    final void launch(Setup setup, int nodes, Setup... sample) throws SQLException {
        assumeTrue(setup.name().matches(System.getProperty("setups", ".*")), "-Dsetups leaves this out");
        cluster = launch(
                List.of(sample).contains(setup) ? Depth.USUAL : depthOf(setup), () -> Replication.of(setup, nodes));
    }

    /** Where the cases lie that are no sample. MySQL takes so long to start that CI has time for few of its cases. */
    Depth depthOf(Setup setup) {
        return setup.name().startsWith("MYSQL") ? Depth.EXHAUSTIVE : Depth.DEEP;
    }

    final <C extends Cluster> C launch(Depth depth, Launch<C> launch) throws SQLException {
        depth.assume();
        C launched = launch.get();
        servers = launched;
        shop = new Shop(launched);
        return launched;
    }

    final String tuningFile() {
        return folder.resolve("tuning").toString();
    }

    /** Opens the shop, and returns when numbered writes are reaching node 0 and the pool has heard every node. */
    final void beginWrites(String... namesAndValues) {
        shop.open(namesAndValues);
        writes = new NumberedWrites(shop, 0);
        writes.awaitMore();
        patiently()
                .untilAsserted(() -> assertThat(shop.pool().pool().snapshot().nodes())
                        .noneMatch(node -> node.state() == State.UNKNOWN));
    }

    final void promote(int node) throws SQLException {
        writes.expectOn(node);
        cluster.promote(node);
    }

    final void awaitFinding(int node, Finding finding) {
        patiently()
                .untilAsserted(() ->
                        assertThat(shop.node(node).finding()).as("%s", shop).isEqualTo(finding));
    }

    final void awaitStates(State... states) {
        patiently()
                .untilAsserted(() -> assertThat(shop.pool().pool().snapshot().nodes())
                        .as("%s", shop)
                        .map(NodeSnapshot::state)
                        .containsExactly(states));
    }

    /** The nodes that forty borrows reach, one after another. */
    final Set<Integer> nodesThatRead() throws SQLException {
        return nodesThatRun(false);
    }

    /** The nodes that forty inserts reach, one after another. Each must succeed. */
    final Set<Integer> nodesThatWrite() throws SQLException {
        return nodesThatRun(true);
    }

    /** Waits until reads reach these nodes and no other. */
    final void awaitReadsOn(Integer... nodes) {
        patiently()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> assertThat(nodesThatRead()).as("%s", shop).containsExactly(nodes));
    }

    /** Reads reach these nodes and no other, for this long. */
    final void assertReadsStayOn(long millis, Integer... nodes) throws SQLException, InterruptedException {
        Set<Integer> reached = new TreeSet<>();
        for (long end = System.nanoTime() + millis * 1_000_000; System.nanoTime() - end < 0; Thread.sleep(50)) {
            reached.addAll(nodesThatRead());
        }
        assertThat(reached).as("%s", shop).containsExactly(nodes);
    }

    static ConditionFactory patiently() {
        return await().atMost(Duration.ofSeconds(45)).pollInterval(Duration.ofMillis(50));
    }

    private Set<Integer> nodesThatRun(boolean insert) throws SQLException {
        Set<Integer> nodes = new TreeSet<>();
        for (int borrow = 0; borrow < 40; borrow++) {
            try (Connection handle = shop.pool().getConnection()) {
                nodes.add(shop.nodeOf(handle));
                Sql.execute(
                        handle,
                        insert ? "INSERT INTO item VALUES (" + --lastNumber + ")" : "SELECT 1 FROM item LIMIT 1");
            }
        }
        return nodes;
    }
}
