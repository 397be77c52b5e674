package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.Notes;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.testing.MariaDb;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.mariadb.jdbc.MariaDbDataSource;

/** The server halts with a branch prepared on MariaDB, in a transaction that also writes to PostgreSQL. */
@Tag("exhaustive")
class MariaDbCrashIT extends Outside {
    @Test
    void theBranchIsRolledBackBeforeTheDecisionAndCommittedAfterIt() throws Exception {
        try (MariaDb mariaDb = MariaDb.launch()) {
            install(mariaDb);
            try (Connection south = mariaDb.connect("south")) {
                south.createStatement().execute("CREATE TABLE note (text VARCHAR(20))");

                crashAndRecover(south, "prepare", "south/east");
                assertThat(Notes.query(south, "SELECT count(*) FROM note")).isEqualTo("0");

                crashAndRecover(south, "commit", "east/south");
                assertThat(Notes.query(south, "SELECT count(*) FROM note")).isEqualTo("1");
                assertThat(number("east", "SELECT count(*) FROM note WHERE text = 'both'"))
                        .isOne();
            } finally {
                stage.undeployApplications();
                server.remove("south").requireSuccess();
                reboot();
            }
        }
    }

    private void install(MariaDb mariaDb) throws SQLException {
        Path file = stage.poolFile(
                "south",
                Map.of(
                        "url", mariaDb.createDatabase("south"),
                        "password", mariaDb.password(),
                        "driverPath", Stage.jarOf(MariaDbDataSource.class).toString(),
                        "xaDataSourceClass", MariaDbDataSource.class.getName(),
                        "bucketSize", "2"));
        server.install(List.of(file)).requireSuccess();
        deployApplication();
    }

    /** Only PostgreSQL's branch halts the server. The branches take each step in the order of their pools. */
    private void crashAndRecover(Connection south, String step, String pools) throws Exception {
        call("halt/" + step + "/1");
        assertThatThrownBy(() -> call("note-both/" + pools)).isInstanceOf(IOException.class);
        server.awaitExit();
        assertThat(isInDoubt(south)).isTrue();

        server.start();

        eventually().pollInterval(Duration.ofMillis(250)).until(() -> !isInDoubt(south) && inDoubt() == 0);
        awaitApplication();
        eventually().until(() -> stage.administrator().loggedTransactions() == 0);
    }

    private static boolean isInDoubt(Connection south) throws SQLException {
        try (Statement statement = south.createStatement()) {
            return statement.executeQuery("XA RECOVER").next();
        }
    }
}
