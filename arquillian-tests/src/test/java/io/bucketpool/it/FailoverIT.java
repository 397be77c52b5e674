package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.Notes;
import io.bucketpool.it.stage.Application;
import io.bucketpool.it.stage.HaltingXaDataSource;
import io.bucketpool.servers.Brand;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Replication;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A primary is killed while the server commits in two phases. Each transaction puts one note in the cluster and the same in a
 * ledger, which is a database elsewhere. The cluster's pool has no {@code nodeRole}.
 */
@Tag("deep")
class FailoverIT extends Outside {
    private static final int OLD = 0;
    private static final int NEW = 1;
    private static final int HELD = 3;
    private static final String NOTES = "SELECT string_agg(text, ',' ORDER BY text) FROM note";
    private static final String PREPARED = "SELECT count(*) FROM pg_prepared_xacts";

    /** While a session has advisory lock 1, a note that begins with "held" cannot be prepared. */
    private static final String GATE = """
            CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql
              AS 'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
            CREATE CONSTRAINT TRIGGER gate AFTER INSERT ON note INITIALLY DEFERRED
              FOR EACH ROW WHEN (NEW.text LIKE 'held%') EXECUTE FUNCTION gate();
            """;

    private Replication cluster;
    private String pool;
    private String ledger;

    @AfterEach
    void remove() {
        try (Replication closing = cluster) {
            disconnect();
            server.remove(pool, ledger, "--force").requireSuccess();
        }
    }

    @Test
    void everyLaterWriteIsOnThePromotedNodeAndNothingStaysInDoubt() throws Exception {
        install("shop");
        String killedAt;
        try (Crowd free = crowd("free", 4);
                Crowd held = crowd("held", HELD)) {
            eventually().until(() -> free.served.get() > 50 && held.served.get() > 5);
            try (Connection gate = stage.postgres().connect(ledger)) {
                Notes.query(gate, "SELECT pg_advisory_lock(1)");
                eventually()
                        .until(() -> Integer.parseInt(ask(OLD, PREPARED + " WHERE prepared < now() - interval '1s'"))
                                == HELD);
                cluster.server(OLD).crash();
                killedAt = ask(NEW, "SELECT clock_timestamp()");
            }
            cluster.promote(NEW);
            awaitWork();
            eventually()
                    .until(() -> ask(NEW, PREPARED + " WHERE prepared < '" + killedAt + "'")
                            .equals("0"));

            cluster.server(OLD).start();
            eventually().until(() -> ask(OLD, PREPARED).equals("0"));
            cluster.execute(OLD, "ALTER SYSTEM RESET synchronous_standby_names", "SELECT pg_reload_conf()");
            cluster.execute(OLD, "INSERT INTO item VALUES (1)");
            awaitWork();
        }
        awaitAgreement();

        cluster.server(NEW).stop();
        disconnect();
        server.kill();
        server.start();
        awaitApplication();
        assertThat(Application.send(server, "query/" + pool).body()).contains("no writable node can serve");
        assertThat(console("nodes", pool)).contains("0 of 2 nodes serving");
        cluster.server(NEW).start();
        awaitWork();

        awaitAgreement();
        assertThat(ask(OLD, "SELECT count(*) FROM note WHERE made > '" + killedAt + "'"))
                .isEqualTo("0");
        assertThat(ask(OLD, PREPARED)).isEqualTo("0");
    }

    @Test
    void aServerThatDiedWithThePrimaryRecoversAndWorksWhileThatStaysDead() throws Exception {
        Path file = install("till");
        call(request("first"));
        call("halt/commit/1");
        assertThatThrownBy(() -> call(request("decided"))).isInstanceOf(IOException.class);
        server.awaitExit();
        assertThat(List.of(ask(OLD, PREPARED), String.valueOf(inDoubt()))).containsOnly("1");
        cluster.server(OLD).crash();
        cluster.promote(NEW);

        server.start();

        awaitApplication();
        awaitWork();
        awaitAgreement();
        assertThat(ask(NEW, NOTES)).contains("decided");
        cluster.server(OLD).start();
        eventually().until(() -> ask(OLD, PREPARED).equals("0"));

        // A change of the pool is tried out first, and replaces the running one.
        Files.writeString(file, Files.readString(file) + "bucketSize=4\n");
        server.install(List.of(file)).requireSuccess();
        Path data = server.folder.resolve(server.brand == Brand.PAYARA ? "domain1/data" : "data");
        try (Stream<Path> kept = Files.list(data.resolve("bucketpool"))) {
            assertThat(kept.map(path -> path.getFileName().toString()))
                    .contains(pool + ".properties.nodes")
                    .noneMatch(name -> name.contains("trial"));
        }
    }

    /** Returns the pool's file. Replication is synchronous, so that the failover itself loses nothing. */
    private Path install(String name) throws Exception {
        pool = name;
        ledger = name + "ledger";
        cluster = Replication.ofPostgres(2);
        cluster.execute(
                OLD,
                "CREATE TABLE note (text varchar, made timestamptz DEFAULT clock_timestamp())",
                "ALTER SYSTEM SET synchronous_standby_names = '*'",
                "SELECT pg_reload_conf()");
        stage.createDatabase(ledger);
        try (Connection connection = stage.postgres().connect(ledger);
                Statement statement = connection.createStatement()) {
            statement.execute(GATE);
        }
        String driver = HaltingXaDataSource.class.getName();
        Path file = stage.poolFile(
                pool,
                Map.of(
                        "url",
                        cluster.url(),
                        "nodes",
                        cluster.nodes(),
                        "xaDataSourceClass",
                        driver,
                        "borrowTimeoutMillis",
                        "8s"));
        server.install(List.of(file, stage.poolFile(ledger, Map.of("xaDataSourceClass", driver))))
                .requireSuccess();
        deployApplication();
        return file;
    }

    private String request(String text) {
        return "note-each/" + pool + "/" + ledger + "/" + text;
    }

    private Crowd crowd(String text, int clients) {
        return new Crowd(server, List.of("churn"), Collections.nCopies(clients, request(text)), 0);
    }

    /** Returns when transactions that begin from now on have been committed. */
    private void awaitWork() throws InterruptedException {
        try (Crowd later = crowd("later", 2)) {
            eventually().until(() -> later.served.get() > 50);
        }
    }

    /** Every transaction is in both databases or in neither, and the server has none left to finish. */
    private void awaitAgreement() throws SQLException {
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofMillis(500))
                .untilAsserted(() -> {
                    assertThat(ask(NEW, PREPARED)).isEqualTo("0");
                    assertThat(inDoubt()).isZero();
                    assertThat(stage.administrator().loggedTransactions()).isZero();
                });
        assertThat(ask(NEW, NOTES).split(","))
                .containsExactlyInAnyOrder(ask(stage.postgres(), ledger, NOTES).split(","));
    }

    private String ask(int node, String sql) throws SQLException {
        return ask(cluster.server(node), Replication.DATABASE, sql);
    }

    private static String ask(DatabaseServer host, String database, String sql) throws SQLException {
        try (Connection connection = host.connect(database)) {
            return Notes.query(connection, sql);
        }
    }
}
