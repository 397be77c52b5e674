package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.testing.Replication.Setup;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A replica gets no write, even where it would take one, as a stock one of MariaDB or MySQL does. */
class ClusterWritableReplicaTest extends ClusterFixture {
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void whileThePrimaryIsCutOrRestarted(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        beginWrites("nodeRole", "primary");

        shop.cutFor(0, 300);
        writes.awaitMore();
        cluster.server(0).crash();
        writes.assertBorrowersWait(2_500);
        cluster.server(0).start();

        writes.awaitMore();
        assertThat(shop.node(1).role()).isEqualTo(Role.REPLICA);
    }

    @ParameterizedTest
    @EnumSource
    void withNoNodeRoleAndTheReplicaListedFirst(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL, Setup.MARIADB_STOCK);

        beginWrites("nodes", shop.names(1, 0));

        writes.awaitMore(50);
        writes.assertKeptBy(cluster);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void whenAPoolWithNoNodeRoleStartsWhileThePrimaryIsAway(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        cluster.server(0).stop();
        shop.open("borrowTimeoutMillis", "5000");

        assertThatThrownBy(this::nodesThatWrite).isInstanceOf(SQLException.class);
        assertThat(cluster.items(1)).isZero();

        cluster.server(0).start();
        awaitReadsOn(0);
        assertThat(nodesThatWrite()).containsExactly(0);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "POSTGRESQL")
    void whileItIsStoppedForABackupAndThePrimaryIsCutOrRestarted(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites("tuningFile", tuningFile());
        cluster.stopReplicating(1);
        writes.awaitMore(300);

        shop.cutFor(0, 2_500);
        writes.awaitMore();
        cluster.server(0).stop();
        writes.assertBorrowersWait(2_500);
        shop.restart();
        writes.assertBorrowersWait(LONG_OUTAGE_MILLIS);
        cluster.server(0).start();
        writes.awaitMore();
        cluster.resume(1);

        awaitFinding(1, Finding.SOUND);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB_STOCK", "MARIADB_STOCK_NO_GTIDS", "MYSQL_STOCK"})
    void whenAPoolStartsWhileItIsStoppedForABackup(Setup setup) throws Exception {
        launch(setup, 2);
        cluster.stopReplicating(1);
        cluster.execute(0, "INSERT INTO item VALUES (0)");

        beginWrites("nodes", shop.names(1, 0));

        shop.cutFor(0, 2_500);
        writes.awaitMore();
    }

    /** With no GTIDs, MySQL does not tell which of the two is ahead. */
    @Test
    void whenAPoolStartsThenAndCannotTellItFromThePrimary() throws Exception {
        launch(Setup.MYSQL_STOCK_NO_GTIDS, 2);
        cluster.stopReplicating(1);
        shop.open("nodes", shop.names(1, 0));
        writes = new NumberedWrites(shop, 0);
        awaitFinding(0, Finding.DISPUTED);
        writes.assertBorrowersWait(1_000);

        cluster.resume(1);

        writes.awaitMore();
    }

    /** Without the grant, a replica that has stopped applying looks as if it had stopped altogether. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void whileOnlyOneOfItsThreadsRunsAndThePrimaryIsAway(Setup setup) throws Exception {
        launch(setup, 3);
        cluster.grantMonitoring();
        beginWrites();

        cluster.server(0).crash();
        cluster.pause(1);
        cluster.execute(2, "STOP REPLICA IO_THREAD");
        writes.assertBorrowersWait(LONG_OUTAGE_MILLIS);
        cluster.server(0).start();

        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void whileItIsPointedAtItsPrimaryAnewByHand(Setup setup) throws Exception {
        launch(setup, 2, Setup.MARIADB_STOCK);
        beginWrites();

        cluster.follow(1, 0);
        writes.awaitMore();
        cluster.execute(1, "STOP REPLICA", "RESET REPLICA ALL");
        writes.awaitMore(150);
        cluster.rejoin(1, 0);

        awaitFinding(1, Finding.SOUND);
        writes.awaitMore();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*STOCK.*")
    void whenItIsRestartedWhileThePrimaryIsAway(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();

        cluster.server(0).crash();
        cluster.server(1).stop();
        cluster.server(1).start();
        writes.assertBorrowersWait(LONG_OUTAGE_MILLIS);
        cluster.server(0).start();

        writes.awaitMore();
    }

    /** An operator lifts {@code read_only} to mend a row, with the replication running. */
    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void whenItsReadOnlyIsLifted(Setup setup) throws Exception {
        launch(setup, 2);
        beginWrites();

        cluster.unfence(1);
        writes.awaitMore(50);
        shop.cutFor(0, 2_500);

        writes.awaitMore();
    }
}
