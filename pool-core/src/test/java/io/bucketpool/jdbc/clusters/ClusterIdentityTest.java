package io.bucketpool.jdbc.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Replication.Setup;
import io.bucketpool.testing.Strangers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Writable nodes that do not replicate: they are one server with two addresses, or strangers to each other. */
class ClusterIdentityTest extends ClusterFixture {
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL_NO_GTIDS"})
    void twoAddressesOfOneServerBothServe(Setup setup) throws Exception {
        launch(setup, 1, Setup.POSTGRESQL, Setup.MARIADB);
        shop.open("nodes", shop.names(0) + "," + cluster.name(0));
        awaitStates(State.SERVING, State.SERVING);

        cluster.server(0).stop();
        awaitStates(State.DOWN, State.DOWN);
        cluster.server(0).start();
        awaitStates(State.SERVING, State.SERVING);
        shop.cut(0);

        awaitStates(State.DOWN, State.SERVING);
        assertThat(nodesThatWrite()).containsExactly(0);
    }

    /** Both have the stock {@code server_id}, and the same host name. */
    @Test
    void ofTwoServersWithNoBinaryLogNeitherIsTakenUnasked() throws Exception {
        launch(Depth.USUAL, () -> new Strangers(2));
        shop.open();
        writes = new NumberedWrites(shop, 1);
        awaitFinding(0, Finding.DISPUTED);
        awaitFinding(1, Finding.DISPUTED);
        writes.assertBorrowersWait(500);

        operations(shop.pool().pool()).acceptPrimary(shop.names(1));
        writes.awaitMore();
        shop.cutFor(1, 2_500);

        writes.awaitMore();
    }

    @Test
    void withNodeRoleAnyTheyBothServe() throws Exception {
        launch(Depth.USUAL, () -> new Strangers(2));

        shop.open("nodeRole", "any");

        awaitReadsOn(0, 1);
        assertThat(nodesThatWrite()).containsExactly(0, 1);
    }
}
