package io.bucketpool.jdbc.internal;

import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.jdbc.internal.handle.SharedLease;

/** The class of the connections that a server gives out. {@code ra.xml} names it, so it stays in this package. */
public final class ConnectionHandle extends MovableHandle {
    public ConnectionHandle(SharedLease lease) {
        super(lease);
    }
}
