package io.bucketpool.clusters;

import static java.util.stream.Collectors.joining;

import io.bucketpool.BorrowException;
import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.TestPools;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;

/** The base of tests that run a real pool before three nodes in simulated time. */
abstract class SimulatedCluster extends SimulatedPool {
    FakeCluster cluster;
    Server a;
    Server b;
    Server c;

    /** How many requests of the load each node has served. */
    final Map<String, Integer> served = new TreeMap<>();

    int failed;
    long longestWait;
    private int load;

    void prepare(Cluster.Wanted role) {
        cluster = new FakeCluster(time, 3, role);
        a = cluster.servers.get(0);
        b = cluster.servers.get(1);
        c = cluster.servers.get(2);
    }

    void start(Cluster.Wanted role, String settings) {
        prepare(role);
        start(settings);
    }

    @Override
    public void start(String settings) {
        pool = TestPools.start("test", Changes.settings("bucketSize=4 " + settings), cluster, time);
        time.sleep(50);
    }

    /** Replaces the load with this many threads, each making requests of about 200 ms. */
    void load(int threads) {
        int mine = ++load;
        for (int thread = 0; thread < threads; thread++) {
            time.execute(() -> {
                while (load == mine) {
                    request();
                }
            });
        }
    }

    @AfterEach
    void endTheLoad() {
        load(0);
        time.sleep(400);
    }

    /** The percentage of the next requests that each node serves. */
    Map<String, Integer> sharesOver(long millis) {
        served.clear();
        time.sleep(millis);
        int all = served.values().stream().mapToInt(count -> count).sum();
        served.replaceAll((node, count) -> 100 * count / all);
        return Map.copyOf(served);
    }

    String nodeOf(Lease<Link> lease) {
        return cluster.nodeOf(lease.connection());
    }

    String states() {
        return pool.snapshot().nodes().stream().map(node -> node.state().name()).collect(joining(" "));
    }

    List<Integer> bucketsOnEach() {
        return pool.snapshot().nodes().stream().map(NodeSnapshot::buckets).toList();
    }

    private void request() {
        long start = time.millis();
        try (Lease<Link> lease = pool.borrow()) {
            longestWait = Math.max(longestWait, time.millis() - start);
            Link link = lease.connection();
            time.sleep(link.dead ? 1 : 100 + (long) (200 * time.random()));
            if (link.dead) {
                lease.markBroken();
                failed++;
            } else {
                served.merge(cluster.nodeOf(link), 1, Integer::sum);
            }
        } catch (BorrowException | InterruptedException e) {
            failed++;
        }
    }
}
