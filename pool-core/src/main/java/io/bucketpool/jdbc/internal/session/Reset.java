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

    /** As {@link #run}, for a session on which SQL may have run unseen. */
    default boolean runAfterUnwrap(boolean cacheIsOutdated) throws SQLException {
        return isThorough() && run(cacheIsOutdated);
    }

    /** Runs once, when the new session is as each borrower will find it. */
    default void noteSetUp() throws SQLException {}

    /** Whether it begins with a rollback of its own. */
    default boolean rollsBack() {
        return false;
    }

    /** Whether it restores the isolation, and after an unwrap the schema, with nothing left to tell the driver. */
    default boolean restoresSettings() {
        return false;
    }

    /** Whether it finds all that SQL can leave, even where the pool has not seen that SQL. */
    default boolean isThorough() {
        return true;
    }

    /** Whether the session holds a named lock. Asking may release it. */
    default boolean holdsLock() throws SQLException {
        return false;
    }
}
