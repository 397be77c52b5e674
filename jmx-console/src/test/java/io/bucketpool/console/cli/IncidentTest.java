package io.bucketpool.console.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.console.RunningPool;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** A pool that two slow queries and a leak have exhausted. */
class IncidentTest extends ConsoleFixture {
    private static final String SLOW = "SELECT SUM(RAND()) FROM SYSTEM_RANGE(?, ?)";

    @AutoClose
    final RunningPool orders = new RunningPool("orders", "bucketSize=3", "maxPoolSize=3", "slowQueryMillis=1");

    private List<Future<?>> slow;

    @BeforeEach
    void exhaust() throws Exception {
        slow = List.of(orders.runSlowQuery(), orders.runSlowQuery());
        Connection leak = orders.dataSource.getConnection();
        leak.setAutoCommit(false);
        leak.createStatement().execute("SELECT 'MARKER'");
    }

    @Test
    void statusAndHoldersExplainItDownToTheSql() {
        run("status")
                .reads()
                .containsSubsequence(
                        "Full: maxPoolSize allows 3",
                        "2 of 3 are running this, the longest for",
                        SLOW,
                        "Connections ",
                        "1 of 3 is idle in a transaction after this, for",
                        "SELECT ?",
                        "Connection ",
                        "POSITION");
        run("holders")
                .reads()
                .containsSubsequence(
                        "Running this: " + SLOW, "RUNNING", ".1 ", ".1 ", "Idle in a transaction after this: SELECT ?")
                .containsOnlyOnce(SLOW);
        run("holders", "--stacks").succeeds().contains("It is now:", "org.h2.");
        run("status", "--json").succeeds().contains("\"IN_TRANSACTION\"", SLOW);
    }

    @Test
    void aTransactionThatWasIdleBeforeTheStatementsBeganIsPointedOut() throws Exception {
        String hint = "so they may be waiting for its locks";
        await().untilAsserted(
                        () -> run("status").succeeds().containsPattern("in a transaction after this, for [\\d.]+ s"));
        run("status").reads().doesNotContain(hint);

        run("cancel", "orders", "1", "2", "3");
        slow.forEach(query -> assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class));
        orders.configure("maxPoolSize=6");
        orders.runSlowQuery();

        await().untilAsserted(() -> run("status").reads().contains(hint));
    }

    @Test
    void oneCommandCancelsSeveralAndSaysWhichItCouldNot() throws Exception {
        Outcome cancel = run("cancel", "orders", "1", "2", "3");

        cancel.failsWith(1).contains("is not running a statement");
        assertThat(cancel.out()).hasLineCount(2);
        slow.forEach(query -> assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class));
        run("status").reads().contains("The slowest statements:", "slow 2 times: " + SLOW);

        run("abort", "orders", "1", "2", "3").succeeds().hasLineCount(3);
        assertThat(orders.get("InUse")).isEqualTo(0);
    }

    @Test
    void aRefusalDoesNotSpareTheBorrowsAfterIt() throws Exception {
        Outcome abort = run("abort", "orders", "1.2", "2.1", "3.1");

        abort.failsWith(1).contains("1.2 is no longer held");
        assertThat(abort.out()).hasLineCount(2);
        assertThat(orders.get("InUse")).isEqualTo(1);
    }

    @Test
    void sqlWithoutSpacesIsWrappedAndCanBeCopiedBack() throws Exception {
        orders.configure("maxPoolSize=6");
        orders.dataSource
                .getConnection()
                .createStatement()
                .execute("SELECT " + "r1_0.X,".repeat(30) + "X FROM SYSTEM_RANGE(1,1) r1_0");

        run("status").reads().contains("r1_0.X, r1_0.X");
        String shown = run("holders")
                .out()
                .lines()
                .filter(line -> line.contains("r1_0"))
                .collect(joining("\n"));

        run("abort", "orders", "--sql", shown).succeeds().hasLineCount(1);
    }

    @Test
    void whatStatusNamesIsOneBorrow() throws Exception {
        run("status").succeeds().containsPattern("Connections \\d\\.1 \\d\\.1");

        run("abort", "orders", "1.2").failsWith(1).contains("1.2 is no longer held");
        run("abort", "orders", "1.1", "two").failsWith(2).contains("such as 17.4032");
        assertThat(orders.get("InUse")).isEqualTo(3);
        run("abort", "orders", "1.1", "1", "2.1", "3.1").succeeds().hasLineCount(3);
    }
}
