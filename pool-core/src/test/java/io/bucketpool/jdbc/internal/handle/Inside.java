package io.bucketpool.jdbc.internal.handle;

import java.sql.Connection;

/** What the JDBC tests need to see of this package. */
public final class Inside {
    public static final Class<?> RESULT_SET_HANDLE = ResultSetHandle.class;
    public static final Class<?> STREAMS = Streams.class;

    private Inside() {}

    public static int openResources(Connection handle) {
        return ((Handle) handle).lease().physical().resources().size();
    }

    /** Whether a switch may be waiting to be sent. */
    public static boolean hasDeferred(Connection handle) {
        return ((Handle) handle).lease().physical().modes.pending;
    }

    /** The driver's object, without the pool's noting that it has been given out. */
    public static Object driversOwn(Object wrapper) {
        ChildWrapper child = (ChildWrapper) wrapper;
        return child.target(child.lease);
    }

    /** The driver's connection, on which SQL runs unseen. */
    public static Connection driver(Connection handle) {
        return ((Handle) handle).lease().driver();
    }
}
