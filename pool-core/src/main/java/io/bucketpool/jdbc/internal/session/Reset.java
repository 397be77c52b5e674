package io.bucketpool.jdbc.internal.session;

import java.sql.SQLException;

/** Returns one session to the state that it had when this was made. It runs under autocommit, with nothing open. */
interface Reset {
    /** For a session that only a new connection can make new. */
    Reset IMPOSSIBLE = cacheIsOutdated -> false;

    /**
     * Returns false if something is left, so that the connection must be replaced.
     *
     * @param cacheIsOutdated whether the statements that the driver has cached could now fail
     */
    boolean run(boolean cacheIsOutdated) throws SQLException;

    /** Whether it finds all that SQL can leave, even where the pool has not seen that SQL. */
    default boolean isThorough() {
        return true;
    }

    /** Whether the session holds a named lock. Asking may release it. */
    default boolean holdsLock() throws SQLException {
        return false;
    }
}
