package io.bucketpool.jdbc.fleets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.fleets.FleetMember.Build;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.SessionJudge;
import io.bucketpool.testing.jdbc.Pools;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** The base of tests that run fleets on real databases, whose own count of sessions is the judge. */
@Timeout(300)
abstract class RealFleet {
    static final int LIMIT = 12;
    static final int FLOOR = 2;
    static final String DATABASE = Replication.DATABASE;

    private final Deque<AutoCloseable> started = new ArrayDeque<>();
    DatabaseServer server;
    SessionJudge judge;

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

    void launch(Kind kind) throws SQLException {
        DatabaseServer launched = keep(kind.launch.get());
        launched.createDatabase(DATABASE);
        judge(launched);
    }

    /** Counts a server's sessions for the rest of the test. */
    void judge(DatabaseServer judged) {
        server = judged;
        judge = keep(new SessionJudge(judged, DATABASE));
    }

    FleetMember member(String url, String... more) throws IOException {
        return memberOf(Build.PRESENT, url, more);
    }

    FleetMember memberOf(Build build, String url, String... more) throws IOException {
        Stream<String> usual = Stream.of(
                "poolName=orders",
                "url=" + url,
                "user=" + server.user(),
                "password=" + server.password(),
                "connectSql=" + judge.connectSql(),
                "bucketSize=2",
                "maxPoolSize=20",
                "sharedLimit=" + LIMIT);
        Map<String, String> byName = new LinkedHashMap<>();
        Stream.concat(usual, Stream.of(more)).forEach(setting -> byName.put(setting.split("=", 2)[0], setting));
        return keep(new FleetMember(build, List.copyOf(byName.values())));
    }

    JdbcPool pool(Pools pools, String url, String name, int limit) {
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

    void loadEvenly(List<FleetMember> fleet) throws IOException {
        for (FleetMember member : fleet) {
            member.load(20);
        }
        eventually().during(Duration.ofSeconds(1)).untilAsserted(() -> {
            for (FleetMember member : fleet) {
                assertThat(member.report().open()).isEqualTo(LIMIT / fleet.size());
            }
        });
    }

    static void awaitOpen(FleetMember member, int connections) {
        eventually().untilAsserted(() -> assertThat(member.report().open()).isEqualTo(connections));
    }

    static void awaitServed(FleetMember member) throws IOException {
        long goal = member.report().served() + 50;
        eventually().until(() -> member.report().served() >= goal);
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1));
    }

    <T extends AutoCloseable> T keep(T resource) {
        started.push(resource);
        return resource;
    }
}
