package io.bucketpool.jdbc.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Fleets of real JVMs on real databases, whose own count of sessions is the judge. Without the full profile, only the shift
 * of load on PostgreSQL is run.
 */
@Timeout(300)
class FleetTest {
    private static final boolean FULL = Boolean.getBoolean("bucketpool.full");
    private static final int LIMIT = 12;
    private static final String DATABASE = Replication.DATABASE;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    private final AtomicInteger mostSessions = new AtomicInteger();
    private DatabaseServer server;

    enum Kind {
        POSTGRESQL(Postgres::launch, "org.postgresql.xa.PGXADataSource"),
        MARIADB(() -> MariaDb.launch("--sql-mode=ANSI,ONLY_FULL_GROUP_BY"), "org.mariadb.jdbc.MariaDbDataSource"),
        MYSQL(MySql::launch, "com.mysql.cj.jdbc.MysqlXADataSource");

        final Supplier<DatabaseServer> launch;
        final String xa;

        Kind(Supplier<DatabaseServer> launch, String xaClass) {
            this.launch = launch;
            this.xa = "xaDataSourceClass=" + xaClass;
        }
    }

    @AfterEach
    void stop() throws Exception {
        while (!started.isEmpty()) {
            started.pop().close();
        }
    }

    @ParameterizedTest
    @EnumSource
    void theConnectionsFollowTheLoadBetweenAPlainPoolAndAnXaPool(Kind kind) throws Exception {
        launch(kind, kind == Kind.POSTGRESQL);
        FleetMember plain = member(server.url(DATABASE));
        FleetMember xa = member(server.url(DATABASE), kind.xa);

        plain.load(20);
        awaitOpen(plain, LIMIT);
        xa.load(20);
        awaitOpen(xa, LIMIT / 2);
        plain.load(0);
        eventually().until(() -> xa.report().open() >= LIMIT - 1);

        assertThat(plain.report().failed() + xa.report().failed()).isZero();
        assertThat(mostSessions).hasValue(LIMIT + 2);
    }

    @ParameterizedTest
    @EnumSource
    void aPausedMemberKeepsItsShareAKilledOneFreesItAndARestartIsOutlived(Kind kind) throws Exception {
        launch(kind, false);
        List<FleetMember> fleet =
                List.of(member(server.url(DATABASE)), member(server.url(DATABASE)), member(server.url(DATABASE)));
        loadEvenly(fleet);

        fleet.get(0).signal("STOP");
        await().during(Duration.ofSeconds(7)).until(() -> fleet.get(1).report().open() == LIMIT / 3);
        fleet.get(0).signal("CONT");
        awaitServed(fleet.get(0));
        assertThat(fleet.get(0).report().failed()).isZero();

        fleet.get(0).close();
        awaitOpen(fleet.get(1), LIMIT / 2);
        assertThat(fleet.get(1).report().failed()).isZero();

        server.stop();
        server.start();
        for (FleetMember member : fleet.subList(1, 3)) {
            awaitServed(member);
            awaitOpen(member, LIMIT / 2);
        }
        assertThat(mostSessions).hasValue(LIMIT + 3);
    }

    @ParameterizedTest
    @EnumSource
    void aMemberBehindASilentNetworkKeepsItsShareAndTakesItBackFromItsOwnDeadSession(Kind kind) throws Exception {
        launch(kind, false);
        Relay relay = keep(Relay.to(server.port()));
        String timeout = kind == Kind.POSTGRESQL ? "socketTimeout=3" : "socketTimeout=3000";
        FleetMember cutOff = member(server.url(relay.port(), DATABASE), "driverProperties=" + timeout);
        FleetMember other = member(server.url(DATABASE));
        loadEvenly(List.of(cutOff, other));

        relay.silence();
        await().during(Duration.ofSeconds(8)).until(() -> other.report().open() == LIMIT / 2);
        assertThat(mostSessions).hasValue(LIMIT + 2);

        relay.heal();
        awaitServed(cutOff);
        awaitOpen(cutOff, LIMIT / 2);
        // The database still believes in the connections that the silence killed.
        assertThat(mostSessions).hasValueLessThanOrEqualTo(LIMIT + 3 + LIMIT / 2);
        relay.resetDead();
        eventually().until(() -> server.sessions(DATABASE) == LIMIT + 2);
        assertThat(other.report().failed()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void afterAFailoverTheFleetRebuildsOnTheNewPrimary(Kind kind) throws Exception {
        assumeTrue(FULL, "-Pfull runs this");
        Replication cluster = keep(kind == Kind.POSTGRESQL ? Replication.ofPostgres(2) : Replication.ofMariaDb(2));
        judge(cluster.server(1));
        String[] nodes = {"nodes=" + cluster.nodes(), "nodeRole=primary"};
        List<FleetMember> fleet = List.of(member(cluster.url(), nodes), member(cluster.url(), nodes));
        loadEvenly(fleet);

        cluster.server(0).crash();
        cluster.promote(1);

        eventually().until(() -> server.sessions(DATABASE) == LIMIT + 2);
        for (FleetMember member : fleet) {
            awaitServed(member);
            awaitOpen(member, LIMIT / 2);
        }
        assertThat(mostSessions).hasValueLessThanOrEqualTo(LIMIT + 2);
    }

    @ParameterizedTest
    @EnumSource
    void fleetsOfAnotherNameOrDatabaseAreApartAndTheLargestLimitWorks(Kind kind) throws Exception {
        launch(kind, false);
        Pools pools = keep(new Pools());
        String odd = "it's \\ \"odd\"; --";

        for (JdbcPool pool : List.of(
                pool(pools, server.url(DATABASE), odd, 1),
                pool(pools, server.url(DATABASE), "other", 1),
                pool(pools, server.createDatabase("elsewhere"), odd, 1),
                pool(pools, server.url(DATABASE), "large", 10_000))) {
            keep(pool.getConnection());
        }

        assertThatThrownBy(pool(pools, server.url(DATABASE), odd, 1)::getConnection)
                .hasMessageContaining("sharedLimit 1 holds the pool back");
    }

    @Test
    void pgBouncerIsRefusedWithTheReasonUnlessItPoolsSessions() throws Exception {
        launch(Kind.POSTGRESQL, false);
        Pools pools = keep(new Pools());
        try (PgBouncer sessions = new PgBouncer((Postgres) server, "session")) {
            pool(pools, server.url(sessions.port(), DATABASE), "a", 4)
                    .getConnection()
                    .close();
        }
        try (PgBouncer transactions = new PgBouncer((Postgres) server, "transaction")) {
            assertThatThrownBy(pool(pools, server.url(transactions.port(), DATABASE), "b", 4)::getConnection)
                    .hasMessageContainingAll("sharedLimit is refused", "pool_mode");
        }
    }

    private void launch(Kind kind, boolean sample) throws SQLException {
        assumeTrue(FULL || sample, "-Pfull runs this");
        DatabaseServer launched = keep(kind.launch.get());
        launched.createDatabase(DATABASE);
        judge(launched);
    }

    /** Counts a server's sessions for the rest of the test, as often as it can. */
    private void judge(DatabaseServer judged) {
        server = judged;
        String sql = judged instanceof Postgres
                ? "SELECT COUNT(*) FROM pg_stat_activity WHERE backend_type = 'client backend' AND datname = 'shop'"
                : "SELECT COUNT(*) FROM information_schema.processlist WHERE db = 'shop'";
        Future<Void> counting = Pools.inBackground(() -> {
            while (true) {
                try (Connection admin = judged.admin()) {
                    while (true) {
                        mostSessions.accumulateAndGet(Integer.parseInt(Sql.query(admin, sql)), Math::max);
                        Thread.sleep(5);
                    }
                } catch (SQLException restarting) {
                    Thread.sleep(20);
                }
            }
        });
        started.push(() -> counting.cancel(true));
    }

    private FleetMember member(String url, String... more) throws IOException {
        Stream<String> usual = Stream.of(
                "poolName=orders",
                "url=" + url,
                "user=" + server.user(),
                "password=" + server.password(),
                "bucketSize=2",
                "maxPoolSize=20",
                "sharedLimit=" + LIMIT);
        return keep(new FleetMember(Stream.concat(usual, Stream.of(more)).toList()));
    }

    private JdbcPool pool(Pools pools, String url, String name, int limit) {
        return pools.startAsShipped(
                url,
                "user",
                server.user(),
                "password",
                server.password(),
                "sharedLimitName",
                name,
                "sharedLimit",
                String.valueOf(limit),
                "borrowTimeoutMillis",
                "4s",
                "closeGraceMillis",
                "0");
    }

    private void loadEvenly(List<FleetMember> fleet) throws IOException {
        for (FleetMember member : fleet) {
            member.load(20);
        }
        eventually().during(Duration.ofSeconds(1)).untilAsserted(() -> {
            for (FleetMember member : fleet) {
                assertThat(member.report().open()).isEqualTo(LIMIT / fleet.size());
            }
        });
    }

    private static void awaitOpen(FleetMember member, int connections) {
        eventually().untilAsserted(() -> assertThat(member.report().open()).isEqualTo(connections));
    }

    private static void awaitServed(FleetMember member) throws IOException {
        long goal = member.report().served() + 50;
        eventually().until(() -> member.report().served() >= goal);
    }

    private static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1));
    }

    private <T extends AutoCloseable> T keep(T resource) {
        started.push(resource);
        return resource;
    }
}
