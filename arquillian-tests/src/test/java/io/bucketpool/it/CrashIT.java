package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.Desk;
import io.bucketpool.it.stage.Application;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The server halts in the middle of a transfer between two databases, and gets no traffic until it has recovered. */
class CrashIT extends Outside {
    private long east;
    private long west;

    @BeforeEach
    void countTheMoney() throws Exception {
        deployApplication();
        east = balance("east");
        west = balance("west");
    }

    @Test
    @Tag("deep")
    void betweenThePreparesItIsRolledBack() throws Exception {
        haltBefore("prepare/2", 1);
        server.start();

        assertThat(recoveredAmount()).isZero();
    }

    @Test
    @Tag("deep")
    void beforeTheFirstCommitItIsCommitted() throws Exception {
        haltBefore("commit/1", 2);
        server.start();

        assertThat(recoveredAmount()).isPositive();
    }

    @Test
    void betweenTheCommitsItIsCommittedAndJpaSavedSettingsAndTheHistoryWorkAfterwards() throws Exception {
        pool("west").call("configure", "keepaliveMillis=5m");
        pool("west").call("save");
        pool("west").call("configure", "closeGraceMillis=1s");
        causeAnIncident();
        disconnect();
        haltBefore("commit/2", 1);
        server.start();

        assertThat(recoveredAmount()).isPositive();
        assertThat(console("history", "stock").replaceAll("\\s+", " "))
                .containsSubsequence(
                        "connectionLimit changed from 0 to 1 (by ",
                        "Incident of ",
                        "SELECT ? Borrowed by " + Desk.class.getName(),
                        "The process ended without closing the pool",
                        "connectionLimit changed from 1 to 0 with the restart");
        assertThat(call("persist/restarted")).isEqualTo("true");
        assertThat(pool("west").get("KeepaliveMillis")).isEqualTo(300_000L);
        assertThat(pool("west").get("CloseGraceMillis")).isEqualTo(10_000L);
    }

    /** Payara scans once, and takes a failure for an empty answer. */
    @Test
    @Tag("exhaustive")
    void itIsCommittedThoughTheDatabaseComesUpLateAfterAnotherCrashAndThePoolsAreSuspended() throws Exception {
        haltBefore("commit/2", 1);
        stage.postgres().stop();
        try {
            bootUntilRecoveryFails();
            disconnect();
            server.kill();
            bootUntilRecoveryFails();
            pool("east").call("suspend");
            pool("west").call("suspend");
        } finally {
            stage.postgres().start();
        }

        try {
            eventually().until(() -> inDoubt() == 0);
        } finally {
            pool("east").call("resume");
            pool("west").call("resume");
        }
        // Hibernate asks the database for its dialect, and so failed to start.
        stage.undeployApplications();
        deployApplication();
        assertThat(recoveredAmount()).isPositive();
    }

    /** A request wants two connections, where one is allowed. */
    private void causeAnIncident() throws Exception {
        pool("stock").call("configure", "connectionLimit=1 borrowTimeoutMillis=2s");
        eventually().untilAsserted(() -> {
            assertThat(Application.send(server, "sleep/stock/1").statusCode()).isEqualTo(500);
            assertThat((String[]) pool("stock").get("Incidents")).contains("    SELECT ?");
        });
    }

    private void bootUntilRecoveryFails() {
        int logged = server.log().length();
        server.start();
        eventually()
                .atMost(Duration.ofMinutes(3))
                .until(() -> server.log().substring(logged).contains("Recovery failed on pool"));
    }

    private void haltBefore(String step, int branchesInDoubt) throws Exception {
        call("halt/" + step);
        assertThatThrownBy(() -> call("transfer")).isInstanceOf(IOException.class);
        server.awaitExit();
        assertThat(inDoubt()).isEqualTo(branchesInDoubt);
    }

    /** How much moved, once nothing is in doubt. */
    private long recoveredAmount() throws Exception {
        eventually().pollInterval(Duration.ofMillis(250)).until(() -> inDoubt() == 0);
        assertThat(balance("east") + balance("west")).isEqualTo(east + west);
        awaitApplication();
        eventually().until(() -> stage.administrator().loggedTransactions() == 0);
        return balance("west") - west;
    }
}
