package io.bucketpool;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.Race.Wire;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Locks;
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
        this.cluster = new Cluster(List.of("a", "b"), role);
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
            public Role role() {
                return node == primary ? Role.PRIMARY : Role.REPLICA;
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
