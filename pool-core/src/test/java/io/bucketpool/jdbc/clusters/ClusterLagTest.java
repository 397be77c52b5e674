package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication.Setup;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A replica that falls behind stops serving reads, and serves again when it has caught up. MySQL with no GTIDs has no
 * position to compare, so there the pool sees only that a replica has stopped.
 */
class ClusterLagTest extends ClusterFixture {
    private static final String LIMIT = "maxReplicaLagMillis";

    private int number;

    @ParameterizedTest
    @EnumSource
    void oneThatIsPaused(Setup setup) throws Exception {
        launch(setup, 3, Setup.POSTGRESQL, Setup.MARIADB);
        if (setup.isStock()) {
            // Or it would not even be known for a replica.
            cluster.grantMonitoring();
        }
        openForReads("1500");

        cluster.pause(1);
        awaitLagging(1);
        assertThat(shop.node(1).lagMillis()).isGreaterThanOrEqualTo(1_500);
        awaitReadsOn(2);

        cluster.resume(1);
        awaitReadsOn(1, 2);
    }

    /** The replica still believes that it is connected. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "MYSQL.*NO_GTIDS")
    void oneThatIsCutFromItsPrimary(Setup setup) throws Exception {
        launch(setup, 2, Setup.POSTGRESQL);
        Relay link = cluster.link(1, 0);
        shop.open("nodeRole", "replica", LIMIT, "1500");
        awaitReadsOn(1);

        link.silence();
        awaitLagging(1);
        awaitReadsOn(0);

        link.heal();
        link.resetDead();
        awaitReadsOn(1);
    }

    @ParameterizedTest
    @EnumSource
    void oneThatWasFarBehindBeforeThePoolStarted(Setup setup) throws Exception {
        launch(setup, 3);
        cluster.pause(1);
        cluster.execute(0, "INSERT INTO item VALUES (1)");

        shop.open("nodeRole", "replica", LIMIT, "1500");

        awaitReadsOn(2);
        assertReadsStayOn(2_000, 2);
        assertThat(shop.node(1).reason()).isNotEmpty();
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_NONE, names = "MYSQL.*NO_GTIDS")
    void oneThatStillFollowsTheOldPrimary(Setup setup) throws Exception {
        launch(setup, 3);
        openForReads("1500");

        cluster.server(0).crash();
        cluster.promoteAndReset(1);
        awaitFinding(1, Finding.TRUE_PRIMARY);
        cluster.server(0).start();
        patiently().untilAsserted(() -> {
            insertOn(0);
            insertOn(1);
            assertThat(shop.node(2).finding()).as("%s", shop).isIn(Finding.LAGGING, Finding.ABANDONED);
        });
        awaitReadsOn(1);
        assertReadsStayOn(2_000, 1);

        cluster.rejoin(2, 1);
        awaitReadsOn(2);
    }

    @ParameterizedTest
    @EnumSource
    void notOneWhosePrimaryIsIdleOrGone(Setup setup) throws Exception {
        launch(setup, 3);
        openForReads("1500");
        insertOn(0);

        assertReadsStayOn(3_000, 1, 2);
        cluster.server(0).crash();
        assertReadsStayOn(3_000, 1, 2);
    }

    @ParameterizedTest
    @EnumSource
    void notOneThatKeepsUpWithABusyPrimary(Setup setup) throws Exception {
        launch(setup, 2);
        shop.open("nodeRole", "replica", LIMIT, "3000");
        awaitReadsOn(1);

        for (int turn = 0; turn < 50; turn++) {
            insertOn(0);
            assertReadsStayOn(100, 1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void withNoLimitItServesUntilOneIsSet(Setup setup) throws Exception {
        launch(setup, 3);
        openForReads("0");
        cluster.pause(1);
        insertOn(0);

        patiently().untilAsserted(() -> assertThat(shop.node(1).lagMillis()).isGreaterThan(2_000));
        assertReadsStayOn(500, 1, 2);

        shop.pool().pool().configure(Map.of(LIMIT, "1500"));
        awaitReadsOn(2);
    }

    private void openForReads(String limit) {
        shop.open("nodeRole", "replica", LIMIT, limit);
        awaitReadsOn(1, 2);
    }

    private void awaitLagging(int node) {
        patiently().untilAsserted(() -> {
            insertOn(0);
            assertThat(shop.node(node).finding()).as("%s", shop).isEqualTo(Finding.LAGGING);
        });
        assertThat(shop.node(node).reason()).isNotEmpty();
    }

    private void insertOn(int node) throws SQLException {
        cluster.execute(node, "INSERT INTO item VALUES (" + ++number + ")");
    }
}
