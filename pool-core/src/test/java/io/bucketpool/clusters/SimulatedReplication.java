package io.bucketpool.clusters;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.TestPools;
import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.ReservedConnections;
import io.bucketpool.internal.tuning.Tuning;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** The base of tests with a simulated primary, {@code first}, and two replicas of it, which are the nodes a, b and c. */
abstract class SimulatedReplication extends SimulatedCluster {
    static final String NOWHERE = "";

    @TempDir
    Path folder;

    FakeReplication first;
    FakeReplication second;
    FakeReplication third;
    List<FakeReplication> servers;

    Cluster.Wanted role = Cluster.Wanted.AUTO;
    boolean readOnly;
    boolean hasTuningFile;
    String settings = "";
    boolean isXa;

    /** Null for a pool that has all three nodes. */
    Path nodesFile;

    void replicate(Kind kind) {
        prepare(role);
        first = new FakeReplication(a, "a", kind, time);
        second = new FakeReplication(b, "b", kind, time);
        third = new FakeReplication(c, "c", kind, time);
        servers = new ArrayList<>(List.of(first, second, third));
        // So that answers to questions which were put together come in an order of their own.
        a.answerMillis = 5;
        b.answerMillis = 3;
        first.write();
        first.write();
        second.rejoin(first);
        third.rejoin(first);
    }

    /** A server that no node leads to yet. */
    FakeReplication unlisted(String name, Kind kind) {
        return new FakeReplication(new Server(time), name, kind, time);
    }

    /** Has a node's name lead to another server, and ends the connections that it had. */
    void point(Server node, FakeReplication to) {
        node.crash();
        node.down = false;
        node.says = to.server.says;
        servers.set(List.of(a, b, c).indexOf(node), to);
    }

    /** Starts a pool with a tuning file before a sound cluster. */
    void running(Kind kind) {
        hasTuningFile = true;
        replicate(kind);
        startPool();
        assertThat(writesOver(1_000)).isEqualTo("a");
    }

    /** Starts a pool, after closing the last. */
    void startPool() {
        closePool();
        cluster = new FakeCluster(time, List.of(a, b, c), role, readOnly);
        cluster.isXa = isXa;
        if (nodesFile != null) {
            cluster.listIn(nodesFile);
        }
        Tuning tuning = new Tuning(
                "test",
                Changes.settings("bucketSize=2 minBuckets=3 borrowTimeoutMillis=100 closeGraceMillis=0 " + settings),
                ReservedConnections.of(cluster)::check,
                hasTuningFile ? folder.resolve("tuning") : null);
        pool = TestPools.start("test", tuning, cluster, time);
        time.sleep(200);
    }

    @AfterEach
    void closePool() {
        // A closed pool refuses in no time, so a load would never let the clock move.
        load(0);
        if (pool != null) {
            pool.close();
            pool = null;
        }
    }

    /** Writes the file of nodes, which the next pool to start reads too. */
    void list(String nodes) {
        nodesFile = folder.resolve("nodes");
        try {
            Files.writeString(nodesFile, nodes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The nodes that the pool has, such as "a b". */
    String names() {
        return pool.snapshot().nodes().stream().map(NodeSnapshot::name).collect(joining(" "));
    }

    NodeSnapshot node(String name) {
        return pool.snapshot().nodes().stream()
                .filter(node -> node.name().equals(name))
                .findAny()
                .orElseThrow();
    }

    /** Tries one write, and says which node stored it. */
    String write() {
        try (Lease<Link> lease = pool.borrow()) {
            Link link = lease.connection();
            FakeReplication reached = servers.get(nodeOf(lease).charAt(0) - 'a');
            if (link.dead || link.silent) {
                lease.markBroken();
            } else if (reached.write()) {
                return reached.name;
            } else {
                cluster.pool.refusedWrite(nodeOf(lease));
            }
            return NOWHERE;
        } catch (BorrowException | InterruptedException e) {
            return NOWHERE;
        }
    }

    /** Writes for a while, and says which nodes stored any of it. */
    String writesOver(long millis) {
        Set<String> stored = new TreeSet<>();
        for (long end = time.millis() + millis; time.millis() < end; time.sleep(50)) {
            stored.add(write());
        }
        return String.join("", stored);
    }

    /** Breaks the pool's connections to a server, and refuses new ones. Replication goes on. */
    void cut(FakeReplication node) {
        node.server.crash();
        node.server.down = false;
        node.server.poweredOff = true;
    }

    void heal(FakeReplication node) {
        node.server.poweredOff = false;
    }

    /** Kills the first server, which has a write that the others lack, and promotes the second. */
    void failOver() {
        second.pause(true);
        third.pause(true);
        first.write();
        a.crash();
        second.promote();
        third.follow(second);
        third.pause(false);
    }

    String findings() {
        return pool.snapshot().nodes().stream()
                .map(node -> node.finding().name())
                .collect(joining(" "));
    }

    String serving() {
        return pool.snapshot().nodes().stream()
                .filter(node -> node.state() == NodeSnapshot.State.SERVING)
                .map(NodeSnapshot::name)
                .collect(joining());
    }
}
