package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Names that come to lead to another server. A relay stands for each: its new connections go elsewhere, and its open ones
 * stay where they are.
 */
@Timeout(180)
@Tag("usual")
@Tag("deep")
class MovingNamesTest {

    private final Pools pools = new Pools();
    private final AtomicInteger ids = new AtomicInteger();
    private Replication cluster;
    private Relay writer;
    private Relay reader;

    /** What becomes of the old primary. */
    enum Fate {
        FENCED,
        DEMOTED,
        LEFT_WRITABLE
    }

    @AfterEach
    void stop() throws IOException {
        pools.close();
        if (cluster != null) {
            writer.close();
            reader.close();
            cluster.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, FENCED", "POSTGRESQL, DEMOTED", "POSTGRESQL, LEFT_WRITABLE",
        "MARIADB, FENCED", "MARIADB, DEMOTED", "MARIADB, LEFT_WRITABLE"
    })
    void writesFollowAWritersAndAReadersNameThatSwap(Setup setup, Fate fate) throws Exception {
        launch(setup, setup == Setup.POSTGRESQL && fate == Fate.FENCED);
        JdbcPool pool = start(cluster.url(), "nodes", nameOf(writer) + "," + nameOf(reader), "nodeRole", "primary");
        write(pool);
        cluster.awaitCaughtUp(1, 0);

        if (fate != Fate.LEFT_WRITABLE) {
            cluster.fence(0);
        }
        writer.redirect(cluster.server(1).port());
        reader.redirect(cluster.server(0).port());
        cluster.promote(1);
        if (fate == Fate.DEMOTED) {
            cluster.rejoin(0, 1);
        }

        await().atMost(ofSeconds(5)).ignoreExceptions().until(() -> {
            int id = write(pool);
            return cluster.rows(1).contains(id);
        });
        int first = ids.get();
        for (int more = 0; more < 20; more++) {
            write(pool);
        }
        operations(pool.pool()).flush();
        write(pool);

        List<Integer> later = IntStream.rangeClosed(first, ids.get()).boxed().toList();
        assertThat(cluster.rows(1)).containsAll(later);
        if (fate != Fate.DEMOTED) {
            assertThat(cluster.rows(0)).doesNotContainAnyElementsOf(later);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void aFleetsCountFollowsItsUrlThoughTheOldServerStaysWritable(Setup setup) throws Exception {
        launch(setup, setup == Setup.POSTGRESQL);
        String[] fleet = {"sharedLimit", "8", "sharedLimitName", "orders"};
        JdbcPool moving = start(cluster.url().replace("{node}", nameOf(writer)), fleet);
        cluster.promote(1);
        JdbcPool there = start(cluster.url().replace("{node}", cluster.name(1)), fleet);

        try (Connection first = moving.getConnection();
                Connection second = moving.getConnection();
                Connection other = there.getConnection()) {
            writer.redirect(cluster.server(1).port());
            try (Connection third = moving.getConnection()) {
                await().until(() -> moving.pool().snapshot().shared().members() == 2);
                await().until(() -> cluster.server(0).sessions(Replication.DATABASE) == 2);
                for (Connection held : List.of(first, second, third, other)) {
                    Sql.execute(held, "SELECT 1");
                }
            }
        }
    }

    private void launch(Setup setup, boolean sample) throws SQLException {
        (sample ? Depth.USUAL : Depth.DEEP).assume();
        cluster = Replication.of(setup, 2);
        writer = Relay.to(cluster.server(0).port());
        reader = Relay.to(cluster.server(1).port());
    }

    private JdbcPool start(String url, String... more) {
        Stream<String> usual = Stream.of(
                "user", Replication.USER, "password", cluster.password(), "bucketSize", "2", "closeGraceMillis", "0");
        return pools.startAsShipped(url, Stream.concat(usual, Stream.of(more)).toArray(String[]::new));
    }

    private int write(JdbcPool pool) throws SQLException {
        int id = ids.incrementAndGet();
        try (Connection handle = pool.getConnection()) {
            Sql.execute(handle, "INSERT INTO item VALUES (" + id + ")");
        }
        return id;
    }

    private static String nameOf(Relay relay) {
        return DatabaseServer.HOST + ":" + relay.port();
    }
}
