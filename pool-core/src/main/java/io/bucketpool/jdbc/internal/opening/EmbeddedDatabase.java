package io.bucketpool.jdbc.internal.opening;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.function.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an embedded database open, since it shuts down with its last connection, and is erased if it is in memory. The close
 * of the last connection is put off until another has opened.
 */
final class EmbeddedDatabase {
    private static final Pattern EMBEDDED =
            Pattern.compile("(?i):(?:h2:(?!tcp:|ssl:)|sqlite:|duckdb:|derby:(?!//)|hsqldb:(?!hsqls?:|https?:))");

    /** H2's server keeps such databases too. */
    private static final Pattern IN_MEMORY =
            Pattern.compile("(?i)[:/](?:nio)?mem(?:ory|FS|LZF)?:|[?&](?:mode=memory|vfs=memdb)|:duckdb:$");

    private final boolean inMemory;
    private final boolean h2;

    @GuardedBy("this")
    private boolean needed;

    @GuardedBy("this")
    private int open;

    /** The close that has been put off. */
    @GuardedBy("this")
    private @Nullable Step<SQLException> kept;

    EmbeddedDatabase(String url) {
        inMemory = IN_MEMORY.matcher(url).find();
        h2 = url.contains(":h2:");
        needed = (isEmbedded(url) || (h2 && inMemory)) && !url.matches("(?is).*;DB_CLOSE_DELAY=-1.*");
    }

    static boolean isEmbedded(String url) {
        return EMBEDDED.matcher(url).find();
    }

    /**
     * H2 gives each connection to an unnamed database a database of its own, so a borrower would not find what the last one
     * stored. This names it for the pool. A URL with {@code INIT} fills each such database, and could not fill one twice.
     */
    static String named(String url) {
        return url.matches("(?is).*;INIT=.*")
                ? url
                : url.replaceFirst("(?<=:h2:mem:)(?=;|$)", "bucketpool-" + UUID.randomUUID());
    }

    /** Call this as soon as a connection has logged in. */
    void opened() {
        synchronized (this) {
            open++;
        }
        runKeptClose();
    }

    /** Runs the close of a connection whose work has been rolled back, now or later. */
    void close(Connection connection, Step<SQLException> close) throws SQLException {
        boolean putOff;
        synchronized (this) {
            putOff = --open == 0 && needed;
            if (putOff) {
                kept = close;
            }
        }
        if (!putOff) {
            close.run();
        } else if (h2) {
            leaveExclusiveMode(connection);
        }
    }

    /** For a pool that an operator has emptied, perhaps to copy the file. */
    void freeFiles() {
        if (!inMemory) {
            runKeptClose();
        }
    }

    /** For the end of the pool. */
    void release() {
        synchronized (this) {
            needed = false;
        }
        runKeptClose();
    }

    private void runKeptClose() {
        Step<SQLException> close;
        synchronized (this) {
            close = kept;
            kept = null;
        }
        try {
            if (close != null) {
                close.run();
            }
        } catch (SQLException | RuntimeException lostAlready) {
            // The pool has counted it as closed long since.
        }
    }

    /** A borrower may have left it so, and then no other connection could ever open. */
    private static void leaveExclusiveMode(Connection connection) {
        try (Statement statement = connection.createStatement()) {
            // SET commits.
            connection.rollback();
            statement.execute("SET EXCLUSIVE 0");
        } catch (SQLException notItsToLeave) {
            // It is closed, or its user could not have entered that mode.
        }
    }
}
