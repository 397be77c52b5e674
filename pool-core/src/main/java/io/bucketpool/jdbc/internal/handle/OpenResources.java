package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one connection that are still open, and its result sets that no statement of ours
 * owns. They are linked through themselves, so adding and removing allocate nothing. The lock is never
 * held across a call to the driver.
 */
final class OpenResources {
    private static final System.Logger LOG = System.getLogger(OpenResources.class.getName());
    private static final int FIRST_PURGE = 64;

    /** It knows the lease, which keeps one resource outside the list. */
    private final WorkRecorder recorder;

    private @Nullable Resource first;
    private int size;
    private int purgeAt = FIRST_PURGE;

    OpenResources(WorkRecorder recorder) {
        this.recorder = recorder;
    }

    <R extends Resource> R add(R resource) throws SQLException {
        if (!resource.lease.keepLone(resource) && link(resource)) {
            purge();
        }
        return resource;
    }

    void remove(Resource resource) {
        if (!resource.lease.dropLone(resource)) {
            unlink(resource);
        }
    }

    synchronized int size() {
        return size + (lone() == null ? 0 : 1);
    }

    /** For the only call in flight. The gate has ordered it after all others, so an empty list needs no lock. */
    void close(Predicate<Resource> which, Dialect dialect) throws SQLException {
        if (first == null && lone() == null) {
            return;
        }
        List<Resource> closing = list().stream().filter(which).toList();
        for (Resource resource : closing) {
            if (resource instanceof StatementHandle statement) {
                dialect.discardUnreadRows(statement.statement);
            }
        }
        for (Resource resource : closing) {
            resource.closeTarget();
            remove(resource);
        }
    }

    /** @param oneCancelsAll whether to stop at the first that the driver accepts */
    void cancelStatements(boolean oneCancelsAll) {
        boolean accepted = false;
        for (Resource resource : list()) {
            try {
                if (resource instanceof StatementHandle handle && !(accepted && oneCancelsAll)) {
                    handle.lease.physical().link().cancel(handle.statement);
                    accepted = true;
                }
            } catch (SQLException e) {
                // Usually it has just been closed. The message is left out, as it could hold a secret.
                LOG.log(Level.DEBUG, "A statement could not be cancelled: SQL state {0}", e.getSQLState());
            }
        }
    }

    private @Nullable Resource lone() {
        GuardedLease lease = recorder.lease();
        return lease == null ? null : lease.lone();
    }

    private synchronized void unlink(Resource resource) {
        Resource previous = resource.previous;
        Resource next = resource.next;
        if (previous != null) {
            previous.next = next;
        } else if (first == resource) {
            first = next;
        } else {
            return;
        }
        if (next != null) {
            next.previous = previous;
        }
        resource.previous = null;
        resource.next = null;
        size--;
    }

    /** Returns whether a purge is due. */
    private synchronized boolean link(Resource resource) {
        resource.next = first;
        if (first != null) {
            first.previous = resource;
        }
        first = resource;
        if (++size < FIRST_PURGE) {
            purgeAt = FIRST_PURGE;
        }
        return size >= purgeAt;
    }

    /**
     * Drops what the driver closed without us, as it does for {@code closeOnCompletion}. Running each time
     * the list has doubled keeps both the memory and the cost for each statement flat.
     */
    private void purge() throws SQLException {
        for (Resource resource : list()) {
            if (resource.isTargetClosed()) {
                remove(resource);
            }
        }
        synchronized (this) {
            purgeAt = Math.max(FIRST_PURGE, 2 * size);
        }
    }

    private synchronized List<Resource> list() {
        List<Resource> all = new ArrayList<>(size + 1);
        for (Resource resource = first; resource != null; resource = resource.next) {
            all.add(resource);
        }
        Resource apart = lone();
        if (apart != null) {
            all.add(apart);
        }
        return all;
    }
}
