package io.bucketpool.rar;

import static javax.transaction.xa.XAException.XAER_RMFAIL;

import io.bucketpool.Aside;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.PhysicalConnection;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * Finds and finishes prepared branches that have lost their connection.
 *
 * <p>Each call opens a connection of its own beside the buckets, and closes it. So recovery works when the pool is
 * exhausted or suspended, and holds nothing between scans, which servers never follow with a cleanup.
 */
final class Recovery {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final long RETRY_MILLIS = 2_000;

    private final JdbcPool pool;
    private final Habits habits;

    private interface Step {
        void on(XAResource driver) throws XAException;
    }

    Recovery(JdbcPool pool, Habits habits) {
        this.pool = pool;
        this.habits = habits;
    }

    /**
     * Where the server would never ask again, this waits for the database. It waits on after the pool has closed, or a
     * shutdown would make the server forget what it had decided.
     */
    List<Xid> scan() throws XAException {
        for (boolean first = true; ; first = false) {
            try {
                return connected(driver -> {});
            } catch (XAException e) {
                if (!habits.trustsFailedScan()) {
                    throw e;
                }
                if (first) {
                    LOG.log(
                            Level.WARNING,
                            "Recovery waits for the database of pool "
                                    + pool.pool().name() + ", and the server's XA transactions wait for recovery",
                            e);
                }
                pause(e);
            }
        }
    }

    void commit(Xid xid) throws XAException {
        connected(driver -> driver.commit(xid, false));
    }

    void rollback(Xid xid) throws XAException {
        connected(driver -> driver.rollback(xid));
    }

    void forget(Xid xid) throws XAException {
        connected(driver -> driver.forget(xid));
    }

    /** Always scans first, because some drivers finish only branches that they have listed. */
    private List<Xid> connected(Step step) throws XAException {
        try (Aside<PhysicalConnection> aside = pool.pool().connectAside()) {
            ready(aside.connection().connection());
            XAResource driver = aside.connection().xaResource();
            List<Xid> prepared = list(driver);
            step.on(driver);
            return prepared;
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // RMFAIL makes the transaction manager keep its record and come back.
            int code = e instanceof XAException error && XaErrors.isVerdict(error) ? error.errorCode : XAER_RMFAIL;
            throw XaErrors.of(code, "Recovery failed on pool " + pool.pool().name(), pool.scrub(e));
        }
    }

    private static void pause(XAException ifInterrupted) throws XAException {
        try {
            Thread.sleep(RETRY_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ifInterrupted;
        }
    }

    /** One thread recovers for the whole server, and a silent database must not keep it. */
    private void ready(Connection connection) throws SQLException {
        connection.setAutoCommit(true);
        long timeout = (Long) pool.pool().settings().get(Setting.BORROW_TIMEOUT_MILLIS);
        try {
            connection.setNetworkTimeout(Runnable::run, (int) Math.min(Math.max(timeout, 10_000), Integer.MAX_VALUE));
        } catch (SQLFeatureNotSupportedException optional) {
            // Then only the driver's own timeouts apply.
        }
    }

    private static List<Xid> list(XAResource driver) throws XAException {
        Xid[] found = driver.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
        return found == null ? List.of() : List.of(found);
    }
}
