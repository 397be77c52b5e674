package io.bucketpool.jdbc.internal.physical;

import io.bucketpool.jdbc.internal.dialect.Quirk;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The statements of one connection that are still open, and its result sets that no statement of ours
 * owns. They are linked through themselves, so adding and removing allocate nothing. The lock is never
 * held across a call to the driver.
 */
public final class OpenResources {
    private static final System.Logger LOG = System.getLogger(OpenResources.class.getName());
    private static final int FIRST_PURGE = 64;

    private final DriverConnection link;

    /** It knows the lease, which keeps one resource outside the list. */
    private final WorkRecorder recorder;

    private @Nullable OpenResource first;
    private int size;
    private int purgeAt = FIRST_PURGE;

    OpenResources(DriverConnection link, WorkRecorder recorder) {
        this.link = link;
        this.recorder = recorder;
    }

    public void add(CallGate<?> lease, OpenResource resource) throws SQLException {
        if (!lease.keepLone(resource) && insert(resource)) {
            purge(lease);
        }
    }

    public void remove(CallGate<?> lease, OpenResource resource) {
        if (!lease.dropLone(resource)) {
            unlink(resource);
        }
    }

    public synchronized int size() {
        return size + (lone() == null ? 0 : 1);
    }

    /** For the only call in flight. The gate has ordered it after all others, so an empty list needs no lock. */
    public void close(Predicate<OpenResource> which) throws SQLException {
        CallGate<?> lease = recorder.lease();
        if (lease == null || (first == null && lease.lone() == null)) {
            return;
        }
        List<OpenResource> closing = list().stream().filter(which).toList();
        for (OpenResource resource : closing) {
            Statement statement = resource.targetStatement();
            if (statement != null) {
                link.dialect().discardUnreadRows(statement);
            }
        }
        for (OpenResource resource : closing) {
            resource.closeTarget();
            remove(lease, resource);
        }
    }

    void cancelStatements() {
        boolean accepted = false;
        for (OpenResource resource : list()) {
            Statement statement = resource.targetStatement();
            try {
                if (statement != null && !(accepted && link.dialect().has(Quirk.ONE_CANCELS_ALL))) {
                    link.cancel(statement);
                    accepted = true;
                }
            } catch (SQLException e) {
                // Usually it has just been closed. The message is left out, as it could hold a secret.
                LOG.log(Level.DEBUG, "A statement could not be cancelled: SQL state {0}", e.getSQLState());
            }
        }
    }

    private @Nullable OpenResource lone() {
        CallGate<?> lease = recorder.lease();
        return lease == null ? null : lease.lone();
    }

    private synchronized void unlink(OpenResource resource) {
        OpenResource newer = resource.newer();
        OpenResource older = resource.older();
        if (newer != null) {
            newer.link(newer.newer(), older);
        } else if (first == resource) {
            first = older;
        } else {
            return;
        }
        if (older != null) {
            older.link(newer, older.older());
        }
        resource.link(null, null);
        size--;
    }

    /** Returns whether a purge is due. */
    private synchronized boolean insert(OpenResource resource) {
        resource.link(null, first);
        if (first != null) {
            first.link(resource, first.older());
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
    private void purge(CallGate<?> lease) throws SQLException {
        for (OpenResource resource : list()) {
            if (resource.isTargetClosed()) {
                remove(lease, resource);
            }
        }
        synchronized (this) {
            purgeAt = Math.max(FIRST_PURGE, 2 * size);
        }
    }

    private synchronized List<OpenResource> list() {
        List<OpenResource> all = new ArrayList<>(size + 1);
        for (OpenResource resource = first; resource != null; resource = resource.older()) {
            all.add(resource);
        }
        OpenResource apart = lone();
        if (apart != null) {
            all.add(apart);
        }
        return all;
    }
}
