package io.bucketpool.testing.simulation;

import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.PoolView;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.time.Duration;

/** The fake database as a database's connector, to which a test may add logins or a lookout. */
public class OneDatabase implements LinkConnector {
    private final FakeConnector database;

    public OneDatabase(FakeConnector database) {
        this.database = database;
    }

    @Override
    public Link open(String node, Duration timeout) throws Exception {
        return database.open(timeout);
    }

    @Override
    public boolean isAlive(Link link, Duration timeout) {
        return database.isAlive(link, timeout);
    }

    @Override
    public void close(Link link) {
        database.close(link);
    }

    @Override
    public Cluster cluster() {
        return Cluster.NONE;
    }

    @Override
    public Control openControl(String node) {
        throw new UnsupportedOperationException();
    }

    @Override
    public void serve(PoolView view) {}
}
