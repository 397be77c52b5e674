package io.bucketpool.interleavings;

import io.bucketpool.interleavings.Race.Wire;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.testing.simulation.BlindConnector;
import java.io.IOException;
import java.time.Duration;

/** The database servers of a {@link Race}, which answer at once. */
final class RaceCluster implements BlindConnector<Wire> {
    private final Race.Wires wires;
    private final Cluster cluster;
    final RaceLocks locks = new RaceLocks();
    PoolView pool;
    int primary;

    RaceCluster(Race.Wires wires, Cluster cluster) {
        this.wires = wires;
        this.cluster = cluster;
    }

    @Override
    public Wire open(String node, Duration timeout) throws IOException {
        Wire wire = wires.open(timeout);
        wire.node = cluster.orOneUnnamed().indexOf(node);
        locks.audit.run();
        return wire;
    }

    @Override
    public Control openControl(String name) {
        int node = cluster.orOneUnnamed().indexOf(name);
        RaceLocks.Session session = locks.begin();
        return new Control() {
            @Override
            public NodeReport report() {
                Source source = node == primary ? Source.NONE : Source.CONNECTED;
                return NodeReport.of("server " + node, source, node != primary, History.UNTOLD);
            }

            @Override
            public Locks locks() {
                return session;
            }

            @Override
            public boolean knock(Duration patience) {
                return true;
            }

            @Override
            public void cut() {
                session.end();
            }

            @Override
            public void close() {
                session.end();
            }
        };
    }

    @Override
    public long user(Wire wire) {
        return wire.user == 0 ? UNSEEN : wire.user;
    }

    @Override
    public boolean hasLocks() {
        return true;
    }

    @Override
    public boolean isAlive(Wire wire, Duration timeout) {
        return true;
    }

    @Override
    public void close(Wire wire) {
        wires.close(wire);
    }

    @Override
    public void serve(PoolView served) {
        pool = served;
    }

    @Override
    public Cluster cluster() {
        return cluster;
    }
}
