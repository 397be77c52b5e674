package io.bucketpool.rar.lease;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.jdbc.internal.handle.SharedLease;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import java.util.function.BiConsumer;

/** The managed connection, as its leases know it. */
public interface LeaseOwner {
    JdbcPool pool();

    void closed(Handle handle, SharedLease lease);

    /** Tells the server of a transaction that the application runs through its handle. */
    void tell(BiConsumer<ConnectionEventListener, ConnectionEvent> method, int eventId);
}
