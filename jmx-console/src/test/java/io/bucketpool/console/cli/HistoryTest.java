package io.bucketpool.console.cli;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.console.RunningPool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** An operator asks, the morning after, what happened. */
class HistoryTest extends ConsoleFixture {

    @Test
    void afterARestartItTellsTheIncidentItsSqlAndWhoChangedWhat() throws Exception {
        Path file = folder.resolve("orders.history");
        try (RunningPool orders = new RunningPool("orders", "historyFile=" + file)) {
            causeAnIncident(orders);
            orders.dataSource.getConnection().createStatement().execute("ALTER USER sa SET PASSWORD 'new-MARKER'");
            Outcome.of(
                            Map.of(
                                    "BUCKETPOOL_JMX_PASSWORD",
                                    Endpoint.PASSWORD,
                                    "BUCKETPOOL_NEW_PASSWORD",
                                    "new-MARKER"),
                            arguments(endpoint.url(), "rotate-credentials", "orders", "sa"))
                    .succeeds();
        }
        String[] story = {
            "orders: 1 incident, from ",
            "maxPoolSize changed from 8 to 2 (by operator)",
            "Incident of ",
            "Full: connectionLimit",
            "SELECT ? AS stuck",
            "Borrowed by " + HistoryTest.class.getName(),
            "the credentials were rotated, from user sa to sa (by operator)",
            "The pool closed"
        };
        assertThat(unwrapped(Outcome.of(Map.of(), "history", "--file", file.toString())))
                .containsSubsequence(story);
        assertThat(file).content().doesNotContain("MARKER");

        try (RunningPool orders = new RunningPool("orders", "historyFile=" + file)) {
            patiently()
                    .untilAsserted(() -> assertThat(unwrapped(run("history", "orders", "--since", "1d")))
                            .containsSubsequence(story)
                            .containsSubsequence(
                                    "The pool closed",
                                    "The pool started",
                                    "from 2 to 8 with the restart",
                                    "too little history"));
            assertThat((String[]) orders.get("Incidents")).contains("    SELECT ? AS stuck");
            assertThat((String[]) orders.get("Changes")).anyMatch(line -> line.endsWith("from 8 to 2 (by operator)"));
            assertThat((String[]) orders.get("SizeAdvice"))
                    .singleElement()
                    .asString()
                    .contains("too little history");
        }
    }

    @Test
    @SuppressWarnings("unchecked")
    void theJsonHasWhatTheReferenceNamesForEachServer() throws Exception {
        try (RunningPool orders = new RunningPool("orders");
                Endpoint second = new Endpoint(Files.createDirectory(folder.resolve("second")))) {
            causeAnIncident(orders);

            Map<String, Object> all = JSON.std.mapFrom(
                    run("history", "--json", "--url", second.url()).out());

            List<Map<String, Object>> servers = (List<Map<String, Object>>) all.get("servers");
            assertThat(servers).extracting(server -> server.get("url")).containsExactly(endpoint.url(), second.url());
            Map<String, Object> pool =
                    ((List<Map<String, Object>>) servers.get(1).get("pools")).get(0);
            Map<String, Object> incident = ((List<Map<String, Object>>) pool.get("incidents")).get(0);
            assertThat(pool).containsOnlyKeys("name", "problem", "incidents", "changes", "advice", "steps");
            assertThat(incident)
                    .containsOnlyKeys("at end state waitedLong timeouts refusals stillWaiting longestWaitMillis worst"
                            .split(" "));
            assertThat((Map<String, Object>) incident.get("worst"))
                    .containsOnlyKeys("at", "cause", "inUse", "waiting", "slowCaller", "holders");
            assertThat((Map<String, Object>) pool.get("advice"))
                    .containsOnlyKeys("verdict", "needed", "findings", "command");
            assertThat((List<Map<String, Object>>) pool.get("changes"))
                    .anySatisfy(change -> assertThat(change)
                            .containsAllEntriesOf(Map.of(
                                    "kind",
                                    "SETTING",
                                    "user",
                                    "operator",
                                    "setting",
                                    "maxPoolSize",
                                    "oldValue",
                                    "8",
                                    "newValue",
                                    "2")));
        }
    }

    @Test
    void aFileThatThePoolCannotUseIsNamedAndStopsNothing() throws Exception {
        Path file = Files.writeString(folder.resolve("notes"), "password=MARKER\n");
        try (RunningPool orders = new RunningPool("orders", "historyFile=" + file)) {
            orders.dataSource.getConnection().close();

            patiently()
                    .untilAsserted(() -> assertThat(unwrapped(run("history")))
                            .contains("The history is not kept in " + file + ": it is not the history of a pool."));
        }
        run("history", "--file", file.toString()).failsWith(1).contains("it is not the history of a pool");
    }

    @Test
    void mistakesAreNamed() throws Exception {
        Path file = Files.writeString(folder.resolve("stock.history"), "bucketpool-history\t1\tstock\n");

        run("history", "--since", "12").failsWith(2).contains("--since must be a time with a unit");
        run("history", "--since=-1h").failsWith(2);
        run("history", "--file", folder.resolve("none").toString()).failsWith(1).contains("There is no file");
        run("history", "--file", folder.toString()).failsWith(1).contains("it is not a file");
        run("history", "orders", "--file", file.toString()).failsWith(5).contains("history of pool stock");
        run("history", "--file", file.toString()).succeeds().startsWith("stock: nothing was recorded");
        run("history", "orders").failsWith(5);
    }

    private void causeAnIncident(RunningPool orders) throws Exception {
        run("set", "orders", "maxPoolSize=2", "connectionLimit=1", "borrowTimeoutMillis=0")
                .succeeds();
        try (Connection held = orders.dataSource.getConnection()) {
            held.createStatement().execute("SELECT 'MARKER' AS stuck");
            assertThatThrownBy(orders.dataSource::getConnection).isInstanceOf(SQLException.class);
            patiently().untilAsserted(() -> run("history").succeeds().contains("AS stuck"));
        }
        run("set", "orders", "connectionLimit=0").succeeds();
    }

    private static String unwrapped(Outcome outcome) {
        outcome.succeeds();
        assertThat(outcome.out().lines().filter(line -> line.strip().contains(" ")))
                .allSatisfy(line -> assertThat(line).hasSizeLessThanOrEqualTo(80));
        return outcome.out().replaceAll("\\s+", " ");
    }
}
