package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.PoolEvent;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of the requests, and of the connections, when one of three real nodes fails or is restarted. */
class ClusterTest extends ClusterFixture {
    private static final String INSERT = "INSERT INTO item VALUES (1)";

    private JdbcPool pool;

    /** These are the commonest failures, so CI runs them on MySQL too. */
    @Override
    Depth depthOf(Setup setup) {
        return Depth.DEEP;
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void afterACrashOnlyTheWorkUnderWayFailsAndThePromotionIsFollowed(Setup setup) throws Exception {
        launch(setup, 3, Setup.POSTGRESQL);
        start("primary");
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
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void oneRefusedWriteRetiresEveryConnectionToTheOldPrimary(Setup setup) throws Exception {
        launch(setup, 3);
        start("primary");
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
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aSilentPrimaryIsLeftForThePromotedOneAndNotTakenBack(Setup setup) throws Exception {
        launch(setup, 3);
        start("primary", "connectTimeoutMillis", "3000", "connectionLimit", "7");
        Connection underWay = pool.getConnection();

        shop.silence(0);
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
        if (setup == Setup.MARIADB) {
            // Its driver's abort waits for the reader that it should release.
            await().atMost(Duration.ofMinutes(1)).until(() -> shop.node(0).inUse() == 0);
            shop.resetDead(0);
        }
        assertThatThrownBy(() -> hanging.get(1, MINUTES)).hasCauseInstanceOf(SQLException.class);
        shop.heal(0);
        awaitStates(State.STANDBY, State.SERVING, State.STANDBY);
        await().until(() ->
                pool.pool().recentEvents().stream().anyMatch(event -> event.kind() == PoolEvent.Kind.TWO_PRIMARIES));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aRollingRestartUnderLoadFailsNoRequest(Setup setup) throws Exception {
        launch(setup, 3);
        start("any");
        try (Load load = new Load(pool, 12, 1, handle -> Sql.execute(handle, "SELECT COUNT(*) FROM item"))) {
            for (int index = 0; index < 3; index++) {
                int node = index;
                load.awaitMore(100);
                operations(pool.pool()).drainNode(shop.names(node));
                await().until(() -> shop.node(node).state() == State.DRAINED);
                await().until(() -> cluster.server(node).sessions(Replication.DATABASE) == 0);
                cluster.server(node).stop();
                cluster.server(node).start();
                operations(pool.pool()).resumeNode(shop.names(node));
                awaitStates(State.SERVING, State.SERVING, State.SERVING);
            }
            await().until(() -> shop.node(2).open() >= 4);
            long before = shop.node(2).borrows();
            long all = pool.pool().statistics().borrows();
            load.awaitMore(3_000);

            assertThat((double) (shop.node(2).borrows() - before)
                            / (pool.pool().statistics().borrows() - all))
                    .isBetween(0.25, 0.42);
            assertThat(load.failedWork.get() + load.failedBorrows.get()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void readsGoToTheReplicasThatAnswerAndToThePrimaryWhenNoneDoes(Setup setup) throws Exception {
        launch(setup, 3);
        start("replica", "readOnly", "true");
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
        assertThat(shop.node(2).lastError()).isNotEmpty().doesNotContain(cluster.password());
    }

    private void start(String role, String... more) {
        shop.open(Stream.concat(Stream.of("nodeRole", role, "bucketSize", "4"), Stream.of(more))
                .toArray(String[]::new));
        pool = shop.pool();
    }
}
