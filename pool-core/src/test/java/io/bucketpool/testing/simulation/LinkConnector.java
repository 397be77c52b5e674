package io.bucketpool.testing.simulation;

import io.bucketpool.testing.simulation.FakeConnector.Link;

/** A connector of the fake database, which sees who uses its connections. */
public interface LinkConnector extends BlindConnector<Link> {
    @Override
    default long user(Link link) {
        return link.user;
    }

    @Override
    default long lastCall(Link link) {
        return link.lastCall;
    }
}
