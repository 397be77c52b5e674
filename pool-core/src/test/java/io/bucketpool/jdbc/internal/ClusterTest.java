package io.bucketpool.jdbc.internal;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolEvent;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Pools before real clusters of three nodes. Without the full profile, only a failover of PostgreSQL is run. */
@Timeout(300)
class ClusterTest {
    private static final boolean FULL = Boolean.getBoolean("bucketpool.full");
    private static final String INSERT = "INSERT INTO item VALUES (1)";

    private final Pools pools = new Pools();
    private Replication cluster;
    private JdbcPool pool;

    enum Kind {
        POSTGRESQL,
        MARIADB
    }

    @AfterEach
    void stop() {
        pools.close();
        if (cluster != null) {
            cluster.close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void afterACrashOnlyTheWorkUnderWayFailsAndThePromotionIsFollowed(Kind kind) throws Exception {
        launch(kind, kind == Kind.POSTGRESQL);
        start("primary", cluster.nodes());
        try (Load load = new Load(pool, 4, 5, handle -> Sql.execute(handle, INSERT))) {
            load.awaitMore(20);

            cluster.server(0).crash();
            awaitStates(State.DOWN, State.STANDBY, State.STANDBY);
            cluster.promote(2);

            awaitStates(State.DOWN, State.STANDBY, State.SERVING);
            load.awaitMore(20);
            assertThat(load.failedBorrows).hasValue(0);
            assertThat(load.failedWork).hasValueBetween(0, 4);
        }
        assertThat(cluster.items(2)).isGreaterThan(cluster.items(1));
    }

    @ParameterizedTest
    @EnumSource
    void oneRefusedWriteRetiresEveryConnectionToTheOldPrimary(Kind kind) throws Exception {
        launch(kind, false);
        start("primary", cluster.nodes());
        try (Load load = new Load(pool, 1, 1, handle -> Sql.execute(handle, INSERT))) {
            load.awaitMore(50);

            cluster.fence(0);
            awaitStates(State.STANDBY, State.STANDBY, State.STANDBY);
            cluster.promote(1);

            load.awaitMore(50);
            assertThat(load.failedWork.get() + load.failedBorrows.get()).isLessThanOrEqualTo(1);
        }
        await().until(() -> cluster.server(0).sessions(Replication.DATABASE) == 1);
    }

    @ParameterizedTest
    @EnumSource
    void aSilentPrimaryIsLeftForThePromotedOneAndNotTakenBack(Kind kind) throws Exception {
        launch(kind, false);
        try (Relay relay = Relay.to(cluster.server(0).port())) {
            start("primary", through(relay), "connectTimeoutMillis", "3000", "connectionLimit", "7");
            Connection underWay = pool.getConnection();

            relay.silence();
            Future<Void> hanging = Pools.inBackground(() -> {
                Sql.execute(underWay, INSERT);
                return null;
            });
            cluster.promote(1);

            awaitStates(State.SILENT, State.SERVING, State.STANDBY);
            try (Connection next = pool.getConnection()) {
                Sql.execute(next, INSERT);
            }
            assertThat(cluster.items(1)).isOne();
            if (kind == Kind.MARIADB) {
                // Its driver's abort waits for the reader that it should release.
                await().atMost(Duration.ofMinutes(1)).until(() -> node(0).inUse() == 0);
                relay.resetDead();
            }
            assertThatThrownBy(() -> hanging.get(1, MINUTES)).hasCauseInstanceOf(SQLException.class);
            relay.heal();
            awaitStates(State.STANDBY, State.SERVING, State.STANDBY);
            await().until(() -> pool.pool().recentEvents().stream()
                    .anyMatch(event -> event.kind() == PoolEvent.Kind.TWO_PRIMARIES));
        }
    }

    @ParameterizedTest
    @EnumSource
    void aRollingRestartUnderLoadFailsNoRequest(Kind kind) throws Exception {
        launch(kind, false);
        start("any", cluster.nodes());
        try (Load load = new Load(pool, 12, 1, handle -> Sql.execute(handle, "SELECT COUNT(*) FROM item"))) {
            for (int index = 0; index < 3; index++) {
                int node = index;
                load.awaitMore(100);
                pool.pool().drainNode(cluster.name(node));
                await().until(() -> node(node).state() == State.DRAINED);
                await().until(() -> cluster.server(node).sessions(Replication.DATABASE) == 0);
                cluster.server(node).stop();
                cluster.server(node).start();
                pool.pool().resumeNode(cluster.name(node));
                awaitStates(State.SERVING, State.SERVING, State.SERVING);
            }
            await().until(() -> node(2).open() >= 4);
            long before = node(2).borrows();
            long all = pool.pool().statistics().borrows();
            load.awaitMore(3_000);

            assertThat((double) (node(2).borrows() - before)
                            / (pool.pool().statistics().borrows() - all))
                    .isBetween(0.25, 0.42);
            assertThat(load.failedWork.get() + load.failedBorrows.get()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource
    void readsGoToTheReplicasThatAnswerAndToThePrimaryWhenNoneDoes(Kind kind) throws Exception {
        launch(kind, false);
        start("replica", cluster.nodes(), "readOnly", "true");
        awaitStates(State.STANDBY, State.SERVING, State.SERVING);
        try (Load load = new Load(pool, 4, 2, handle -> Sql.execute(handle, "SELECT COUNT(*) FROM item"))) {
            cluster.server(1).crash();
            cluster.server(2).crash();
            awaitStates(State.SERVING, State.DOWN, State.DOWN);
            load.awaitMore(50);

            cluster.server(1).start();
            awaitStates(State.STANDBY, State.SERVING, State.DOWN);
            load.awaitMore(50);
            assertThat(load.failedBorrows).hasValue(0);
            assertThat(load.failedWork).hasValueBetween(0, 8);
        }
        assertThat(node(2).lastError()).isNotEmpty().doesNotContain(cluster.password());
    }

    private void launch(Kind kind, boolean sample) throws SQLException {
        assumeTrue(FULL || sample, "-Pfull runs this");
        cluster = kind == Kind.POSTGRESQL ? Replication.ofPostgres(3) : Replication.ofMariaDb(3);
    }

    private void start(String role, String nodes, String... more) {
        Stream<String> usual = Stream.of(
                "nodes",
                nodes,
                "nodeRole",
                role,
                "user",
                Replication.USER,
                "password",
                cluster.password(),
                "bucketSize",
                "4",
                "bucketCount",
                "6",
                "closeGraceMillis",
                "0");
        pool = pools.startAsShipped(
                cluster.url(), Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    /** The nodes, with the first behind a relay. */
    private String through(Relay relay) {
        return cluster.nodes().replace(cluster.name(0), DatabaseServer.HOST + ":" + relay.port());
    }

    private NodeSnapshot node(int index) {
        return pool.pool().snapshot().nodes().get(index);
    }

    private void awaitStates(State... states) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(20))
                .untilAsserted(() -> assertThat(pool.pool().snapshot().nodes())
                        .map(NodeSnapshot::state)
                        .containsExactly(states));
    }
}
