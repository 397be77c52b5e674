package io.bucketpool.jdbc.fleets;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What members in this JVM hold and ask on a real database. */
class FleetLocksTest extends RealFleet {
    private static final int BELL = 1_000_000;

    /** Members of every release must find each other, so no figure in this test may ever change. */
    @ParameterizedTest
    @EnumSource
    void theLocksKeepTheirNamesAndNumbers(Kind kind) throws Exception {
        launch(kind);
        String url = server.createDatabase("pinned");
        NamedLocks other = new NamedLocks(kind, keep(server.connect("pinned")));
        other.take(0);
        JdbcPool pool = pool(keep(new Pools()), url, "Zürich \"1\"", 2);
        pool.pool().configure(Map.of("borrowTimeoutMillis", "2m"));
        keep(pool.getConnection());
        eventually().untilAsserted(() -> assertThat(other.held()).containsExactly(0, 3, 8));

        Future<Connection> waiting = Pools.inBackground(pool::getConnection);
        eventually()
                .untilAsserted(
                        () -> assertThat(other.held()).isIn(List.of(0, 1, 3, 8, BELL), List.of(0, 3, 4, 8, BELL)));

        other.take(2_000_000);
        other.release(0);
        await().during(Duration.ofSeconds(1)).until(() -> !waiting.isDone());
        other.release(2_000_000);
        keep(waiting.get());

        other.take(5);
        eventually().untilAsserted(() -> assertThat(other.held()).contains(2));
        assertThat(pool.pool().snapshot().shared().limit()).isOne();
    }

    @Test
    void twoBeansOfOneNameAreOneFleetAndALeakInOneLeavesTheOtherItsFloor() throws Exception {
        launch(Kind.POSTGRESQL);
        BucketDataSource quiet = bean();
        BucketDataSource leaking = bean();
        assertThat(List.of(quiet.pool().name(), leaking.pool().name())).containsExactly("beans", "beans-2");
        eventually()
                .untilAsserted(() -> assertThat(List.of(quiet, leaking))
                        .allMatch(bean -> bean.pool().snapshot().shared().members() == 2));

        for (int leaked = 0; leaked < 7; leaked++) {
            leaking.getConnection();
        }
        leaking.setBorrowTimeoutMillis(2_000);
        assertThatThrownBy(leaking::getConnection).hasMessageContaining("sharedLimit 10 holds the pool back");

        for (int held = 0; held < 3; held++) {
            quiet.getConnection();
        }
        assertThat(leaking.pool().snapshot().shared().name()).isEqualTo("beans");
        judge.settleAt(12);
        judge.assertMostLent().isEqualTo(10);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("usual")
    @Tag("deep")
    void aMemberBesideAHungryOneKeepsItsFloorWhileItRenewsItsControlConnection(Kind kind) throws Exception {
        (kind == Kind.POSTGRESQL ? Depth.USUAL : Depth.DEEP).assume();
        launch(kind);
        BucketDataSource quiet = bean();
        BucketDataSource leaking = bean();
        eventually().until(() -> quiet.pool().snapshot().open() == 3);
        leaking.setBorrowTimeoutMillis(200_000);
        IntStream.range(0, 10).forEach(thread -> Pools.inBackground(leaking::getConnection));
        eventually().until(() -> leaking.pool().snapshot().inUse() == 7 && server.sessions(DATABASE) == 12);

        for (int renewal = 0; renewal < 3; renewal++) {
            List<String> before = server.sessionIds(DATABASE);
            operations(quiet.pool()).flush();
            eventually()
                    .untilAsserted(() -> assertThat(server.sessionIds(DATABASE))
                            .hasSize(12)
                            .filteredOn(before::contains)
                            .hasSize(8));
        }

        assertThat(leaking.pool().snapshot().inUse()).isEqualTo(7);
        eventually().until(() -> quiet.pool().snapshot().open() == 3);
    }

    @Test
    void aQuietFleetSeldomListsTheLocksOfPostgreSql() throws Exception {
        launch(Kind.POSTGRESQL);
        Connection admin = keep(server.admin());
        Sql.execute(admin, "ALTER DATABASE " + DATABASE + " SET log_statement = 'all'");
        Sql.execute(admin, "SELECT count(pg_advisory_lock(n)) FROM generate_series(1, 5000) n");
        Pools pools = keep(new Pools());
        List<JdbcPool> fleet = IntStream.range(0, 4)
                .mapToObj(member -> pool(pools, server.url(DATABASE), "quiet", 40))
                .toList();
        eventually()
                .until(() ->
                        fleet.stream().allMatch(pool -> pool.pool().snapshot().open() == 8));
        String listings = "SELECT count(*) FROM regexp_matches(pg_read_file('../server.log'), 'FROM pg_locks', 'g')";
        long start = System.nanoTime();
        int before = Integer.parseInt(Sql.query(admin, listings));

        Thread.sleep(4_000);

        // Each has yet to learn the fleet's size, and then counts once in eight seconds.
        assertThat(before).isPositive();
        assertThat(Integer.parseInt(Sql.query(admin, listings)) - before)
                .isLessThanOrEqualTo(
                        6 + (int) Duration.ofNanos(System.nanoTime() - start).toSeconds() / 2);
    }

    @Test
    void aLentSessionKeepsItsKeepaliveThroughAResetAndALowerOneOfTheUsersStands() throws Exception {
        launch(Kind.POSTGRESQL);
        String url = server.url(DATABASE) + "?options=-c%20tcp_keepalives_interval=4";
        JdbcPool pool = pool(keep(new Pools()), url, "keepalive", 1);
        try (Connection first = pool.getConnection()) {
            Sql.execute(first, "SET tcp_keepalives_idle = 7200");
        }

        try (Connection next = pool.getConnection()) {
            assertThat(Sql.query(
                            next,
                            "SELECT string_agg(setting, ' ' ORDER BY name) FROM pg_settings WHERE name LIKE 'tcp_k%'"))
                    .isEqualTo("3 25 4");
        }
    }

    private BucketDataSource bean() {
        BucketDataSource bean = keep(new BucketDataSource());
        bean.setPoolName("beans");
        bean.setUrl(server.url(DATABASE));
        bean.setUser(server.user());
        bean.setPassword(server.password());
        bean.setConnectSql(judge.connectSql());
        bean.setBucketSize(3);
        bean.setSharedLimit(10);
        bean.setCloseGraceMillis(0);
        return bean;
    }

    /** A session that knows the locks of the fleet {@code Zürich "1"} in the database {@code pinned} only by their names. */
    private record NamedLocks(Kind kind, Connection session) {
        void take(int number) {
            eventually().until(() -> "1".equals(ask("pg_try_advisory_lock(%s)::int", "GET_LOCK(%s, 0)", number)));
        }

        void release(int number) throws SQLException {
            assertThat(ask("pg_advisory_unlock(%s)::int", "RELEASE_LOCK(%s)", number))
                    .isEqualTo("1");
        }

        List<Integer> held() throws SQLException {
            String listed =
                    "count(*) FROM pg_locks WHERE (classid, objid) = (%s) AND objsubid = 2 AND mode = 'ExclusiveLock'";
            List<Integer> held = new ArrayList<>();
            for (int number : new int[] {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, BELL}) {
                if ("1".equals(ask(listed, "IS_USED_LOCK(%s) IS NOT NULL", number))) {
                    held.add(number);
                }
            }
            return held;
        }

        private String ask(String ofPostgres, String ofMySql, int number) throws SQLException {
            return Sql.query(
                    session,
                    "SELECT "
                            + (kind == Kind.POSTGRESQL
                                    ? ofPostgres.formatted("1241025425, " + number)
                                    : ofMySql.formatted("'bucketpool:3844597223:1241025425:" + number + "'")));
        }
    }
}
