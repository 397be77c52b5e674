package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.GroupReplication;
import org.junit.jupiter.api.Test;

/** A pool with nothing set, before a real group of MySQL servers. */
class GroupReplicationTest extends ClusterFixture {
    @Test
    void aPrimaryIsLeftWhenItIsExpelledOrInAMinority() throws Exception {
        GroupReplication group = launch(Depth.USUAL, () -> new GroupReplication(3, true));
        group.favour(2);
        beginWrites("tuningFile", tuningFile());

        writes.expectOn(2);
        group.server(0).stall();

        writes.awaitMore();
        shop.cutFor(2, 300);
        shop.restart();
        writes.awaitMore();
        writes.assertKeptBy(group);

        group.server(1).stall();
        awaitFinding(2, Finding.CUT_OFF);
        writes.assertBorrowersWait(1_000);
    }

    @Test
    void thePrimaryMayBeHandedOnAndBack() throws Exception {
        GroupReplication group = launch(Depth.EXHAUSTIVE, () -> new GroupReplication(3, true));
        beginWrites();

        for (int member : new int[] {1, 0}) {
            writes.expectOn(member);
            group.makePrimary(member);
            writes.awaitMore();
        }
    }

    /** After a restart a member is outside the group until it is told to join, and takes writes that nobody else gets. */
    @Test
    void aPrimaryThatComesBackOutsideTheGroupGetsNoWrite() throws Exception {
        GroupReplication group = launch(Depth.DEEP, () -> new GroupReplication(3, true));
        group.favour(2);
        beginWrites();

        writes.expectOn(2);
        group.server(0).crash();
        group.server(0).start();

        writes.awaitMore();
        shop.cutFor(2, 2_500);
        shop.restart();
        writes.awaitMore();
    }

    @Test
    void theSecondariesServeReadsUntilOneLeaves() throws Exception {
        GroupReplication group = launch(Depth.EXHAUSTIVE, () -> new GroupReplication(3, true));
        shop.open("nodeRole", "replica");
        awaitReadsOn(1, 2);

        group.leave(1);

        awaitReadsOn(2);
    }

    @Test
    void ofSeveralPrimariesAllServeButOneThatHasLeftOrIsInAMinority() throws Exception {
        GroupReplication group = launch(Depth.DEEP, () -> new GroupReplication(3, false));
        shop.open();
        awaitReadsOn(0, 1, 2);
        assertThat(nodesThatWrite()).containsExactly(0, 1, 2);

        group.leave(1);

        awaitFinding(1, Finding.CUT_OFF);
        assertThat(nodesThatWrite()).containsExactly(0, 2);
        group.server(2).stall();
        awaitFinding(0, Finding.CUT_OFF);
        assertThat(shop.node(0).state()).isEqualTo(State.STANDBY);
    }
}
