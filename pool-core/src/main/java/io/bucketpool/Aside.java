package io.bucketpool;

import io.bucketpool.internal.engine.UnpooledConnection;

/**
 * One connection outside the buckets, from {@link BucketPool#connectAside()}. Closing this closes the connection.
 *
 * @param <C> the kind of connection
 */
public final class Aside<C> implements AutoCloseable {
    private final UnpooledConnection<C> opened;

    Aside(UnpooledConnection<C> opened) {
        this.opened = opened;
    }

    /** The connection. */
    public C connection() {
        return opened.connection();
    }

    /** Closes the connection, and aborts it if that takes more than a moment. Never throws. */
    @Override
    public void close() {
        opened.close();
    }
}
