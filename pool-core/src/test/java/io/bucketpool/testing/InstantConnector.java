package io.bucketpool.testing;

import io.bucketpool.Connector;
import java.time.Duration;

/** For tests on real threads that need only a pool: its connections open at once and never fail. */
public class InstantConnector implements Connector<Object> {
    @Override
    public Object open(Duration timeout) {
        return new Object();
    }

    @Override
    public boolean isAlive(Object connection, Duration timeout) {
        return true;
    }

    @Override
    public void close(Object connection) {}
}
