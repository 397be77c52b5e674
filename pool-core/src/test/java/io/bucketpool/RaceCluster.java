package io.bucketpool;

import io.bucketpool.Race.Wire;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.internal.spi.PoolView;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The nodes a and b, for a {@link Race}. Both answer at once. */
final class RaceCluster implements BlindConnector<Wire> {
    private final Race.Wires wires;
    private final Cluster cluster;
    PoolView pool;
    int primary;

    RaceCluster(Race.Wires wires, Cluster.Wanted role) {
        this.wires = wires;
        this.cluster = new Cluster(List.of("a", "b"), role, false);
    }

    @Override
    public Wire open(int node, Duration timeout) throws IOException {
        Wire wire = wires.open(timeout);
        wire.node = node;
        return wire;
    }

    @Override
    public Control openControl(int node) {
        return new Control() {
            @Override
            public NodeReport report() {
                Source source = node == primary ? Source.NONE : Source.CONNECTED;
                return NodeReport.of("server " + node, source, node != primary, History.UNTOLD);
            }

            @Override
            public Locks locks() {
                throw new UnsupportedOperationException();
            }

            @Override
            public void close() {}
        };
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
