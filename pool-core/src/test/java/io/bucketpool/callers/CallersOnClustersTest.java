package io.bucketpool.callers;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.TestPools;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedShop;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Slow callers and nested borrows, in pools that have nodes or share a limit. */
@Tag("rules")
class CallersOnClustersTest extends SimulatedShop {
    private final Server server = new Server(time);

    @Test
    void callersAreKeptApartOnReplicas() {
        FakeCluster cluster = new FakeCluster(time, 3, Wanted.REPLICA);
        start("bucketSize=4", cluster);
        Requests orders = every(10, () -> order(2));
        time.sleep(4_000);

        orders.took.clear();
        Requests reports = burst(32, () -> report(2_000));
        time.sleep(7_000);

        assertThat(orders.worst()).isLessThan(10);
        assertThat(reports.took).hasSize(32);
        assertThat(cluster.servers.subList(1, 3)).allMatch(replica -> replica.lending.open() == 8);
    }

    @Test
    void nestedBorrowsThatWaitOutAFailoverAreNoDeadlock() {
        FakeCluster cluster = new FakeCluster(time, 3, Wanted.PRIMARY);
        start("maxPoolSize=4 connectionLimit=11", cluster);
        time.sleep(100);
        Requests requests = burst(4, () -> query(500, () -> order(2)));

        time.sleep(100);
        cluster.servers.get(0).crash();
        time.sleep(2_000);
        cluster.servers.get(1).role = Role.PRIMARY;
        time.sleep(5_000);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSize(4);
    }

    @Test
    void theReserveIsWithinAMembersShare() {
        start("sharedLimit=16", member());
        BucketPool<Link> other = TestPools.start("other", Changes.settings("sharedLimit=16"), member(), time);
        Requests orders = every(10, () -> order(2));
        time.sleep(3_000);

        orders.took.clear();
        Requests reports = burst(16, () -> report(2_000));
        time.sleep(7_000);

        assertThat(orders.worst()).isLessThan(10);
        assertThat(reports.took).hasSize(16);
        assertThat(other.snapshot().open()).isEqualTo(8);
        assertThat(server.lending.mostAtOnce).isEqualTo(16);
    }

    @Test
    void nestedBorrowsPassTheMaximumWhereTheFleetHasRoom() {
        start("maxPoolSize=4 sharedLimit=8", member());
        time.sleep(1_000);

        Requests requests = burst(8, () -> nest(2));
        time.sleep(2_000);

        assertThat(requests.took).hasSize(8);
        assertThat(server.lending.mostAtOnce).isEqualTo(5);
    }

    @Test
    void whereItHasNoneOneFailsOnceTheFleetHasHadTimeToGrantOne() {
        start("sharedLimit=8", member());
        time.sleep(1_000);

        Requests requests = burst(16, () -> nest(2));
        time.sleep(2_900);
        assertThat(requests.failures).isEmpty();
        time.sleep(1_000);

        assertThat(requests.failures).singleElement().asString().contains("deadlock", "sharedLimit allows no more");
        assertThat(requests.took).hasSize(15);
        assertThat(server.lending.mostAtOnce).isEqualTo(8);
    }

    @Test
    void aPauseOfTheJvmIsNoTimeForTheFleet() {
        start("sharedLimit=8", member());
        time.sleep(1_000);
        Requests requests = burst(16, () -> nest(2));
        time.sleep(500);

        time.pause(5_000);
        time.sleep(2_500);
        assertThat(requests.failures).isEmpty();
        time.sleep(1_000);

        assertThat(requests.failures).singleElement().asString().contains("deadlock");
    }

    @Test
    void nestedBorrowsThatWaitForTheControlConnectionAreNoDeadlock() {
        FakeCluster fleet = member();
        start("bucketSize=2 sharedLimit=8", fleet);
        time.sleep(1_000);
        server.loginMillis = 9_000;
        fleet.control.end();
        time.sleep(1_000);

        Requests requests = burst(1, () -> nest(3));
        time.sleep(7_000);
        assertThat(requests.took).isEmpty();
        server.loginMillis = 0;
        time.sleep(10_000);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSize(1);
    }

    private FakeCluster member() {
        server.role = Role.PRIMARY;
        return new FakeCluster(time, List.of(server), Wanted.PRIMARY);
    }
}
