package io.bucketpool.rar;

import static javax.transaction.xa.XAException.XAER_RMFAIL;

import io.bucketpool.Aside;
import io.bucketpool.Setting;
import io.bucketpool.internal.function.Action;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.text.Shown;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.dialect.Errors;
import io.bucketpool.jdbc.internal.dialect.RecoveryRights;
import io.bucketpool.jdbc.internal.handle.PhysicalConnection;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * Finds and finishes prepared branches that have lost their connection.
 *
 * <p>Each call opens a connection of its own beside the buckets, and closes it. So recovery works when the pool is
 * exhausted or suspended, and holds nothing between scans, which servers never follow with a cleanup.
 */
final class Recovery {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final long RETRY_MILLIS = 2_000;

    /** More logins with a wrong password would soon lock the account. */
    private static final long RETRY_LOGIN_MILLIS = 60_000;

    private final JdbcPool pool;
    private final ServerQuirks quirks;

    Recovery(JdbcPool pool, ServerQuirks quirks) {
        this.pool = pool;

        this.quirks = quirks;
    }

    /**
     * Where the server would never ask again, this waits for the database. It waits on after the pool has closed, or a
     * shutdown would make the server forget what it had decided. It does not wait for a missing grant, since the pool prepares
     * no branch without it, and waiting would stop the server's other XA transactions.
     */
    List<Xid> scan() throws XAException {
        for (boolean first = true; ; first = false) {
            try {
                return listAll();
            } catch (XAException e) {
                if (!quirks.trustsFailedScan()) {
                    throw e;
                }
                if (Errors.anyMatch(e, cause -> MissingGrant.STATE.equals(cause.getSQLState()))) {
                    LOG.log(
                            Level.ERROR,
                            e.getMessage()
                                    + ". The pool prepares no branch without that. If one is in doubt from earlier, finish it"
                                    + " by hand before you give the grant, since the server will now forget its decision");
                    throw e;
                }
                if (first) {
                    LOG.log(
                            Level.WARNING,
                            "Recovery waits for the database of pool "
                                    + Shown.value(pool.pool().name())
                                    + ", and the server's XA transactions wait for recovery",
                            e);
                }
                pause(e);
            }
        }
    }

    /** @param origin null if the session that prepared the branch is long gone */
    void commit(Xid xid, @Nullable Origin origin) throws XAException {
        finish(xid, origin, true, connection -> commitOn(connection, xid));
    }

    /** As {@link #commit}. The branch's prepare may never have been answered. */
    void rollback(Xid xid, @Nullable Origin origin) throws XAException {
        finish(xid, origin, false, connection -> rollBackOn(connection, xid));
    }

    /** Commits a prepared branch. An answer that it was rolled back is an alarm, unless the branch only read. */
    static void commitOn(PhysicalConnection connection, Xid xid) throws XAException, SQLException {
        try {
            connection.xaResource().commit(xid, false);
        } catch (XAException e) {
            boolean onlyRead = e.errorCode == XAException.XA_RBROLLBACK
                    && connection.transactionRules().rollsBackPreparedReaders();
            if (!onlyRead) {
                throw XaErrors.isRollback(e) ? XaErrors.of(XAException.XA_HEURRB, "It was rolled back", e) : e;
            }
        }
    }

    static void rollBackOn(PhysicalConnection connection, Xid xid) throws XAException, SQLException {
        try {
            connection.xaResource().rollback(xid);
        } catch (XAException e) {
            if (!XaErrors.isRollback(e)) {
                throw e;
            }
        }
    }

    void forget(Xid xid) throws XAException {
        Tour tour = new Tour(pool);
        tour.onEachNode(node -> connected(node, connection -> {
            tour.arrive(connection);
            tour.requireOwner(isListed(connection, xid, true), false);
            connection.xaResource().forget(xid);
            return true;
        }));
    }

    static boolean isListed(XAResource driver, Xid xid) throws XAException {
        return list(driver).stream().anyMatch(listed -> Branch.same(listed, xid));
    }

    private List<Xid> listAll() throws XAException {
        Tour tour = new Tour(pool);
        List<Xid> all = new ArrayList<>();
        for (int node = 0; node < tour.size(); node++) {
            List<Xid> listed = connected(node, connection -> {
                tour.arrive(connection);
                return list(connection);
            });
            listed.stream()
                    .filter(found -> all.stream().noneMatch(known -> Branch.same(known, found)))
                    .forEach(all::add);
        }
        tour.requirePrimary();
        return all;
    }

    /**
     * A transaction manager takes "no such branch" to mean that the branch is finished. MariaDB and MySQL also give
     * that answer while the session that prepared it lives on, so it is passed on only if the list agrees.
     */
    private void finish(
            Xid xid, @Nullable Origin origin, boolean wasPrepared, Action<PhysicalConnection, Exception> outcome)
            throws XAException {
        Tour tour = new Tour(pool);
        tour.onEachNode(node -> connected(node, connection -> {
            tour.arrive(connection);
            String sessionId = origin != null && origin.node() == node ? origin.sessionId() : null;
            boolean released =
                    sessionId == null || connection.transactionRules().awaitRelease(connection.connection(), sessionId);
            // Some drivers also finish only branches that they have listed.
            boolean listed = isListed(connection, xid, true);
            if (!released && (listed || !wasPrepared)) {
                throw XaErrors.of(
                        XAER_RMFAIL, "The branch's own session still holds it, or is still preparing it", null);
            }
            tour.requireOwner(listed, sessionId != null);
            RecoveryRights.actAsOwner(connection.connection(), xid);
            try {
                outcome.on(connection);
                return true;
            } catch (XAException e) {
                if (e.errorCode == XAException.XAER_NOTA
                        && isListed(connection, xid, sessionId == null || sessionId.isEmpty())) {
                    throw XaErrors.of(XAER_RMFAIL, "The session that prepared the branch still holds it", e);
                }
                throw e;
            }
        }));
    }

    private <T> T connected(int node, Call<PhysicalConnection, T, Exception> work) throws XAException {
        try (Aside<PhysicalConnection> aside = pool.connectAside(node)) {
            ready(aside.connection());
            return work.on(aside.connection());
        } catch (Exception e) {
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            // RMFAIL makes the transaction manager keep its record and come back.
            int code = e instanceof XAException error && XaErrors.isVerdict(error) ? error.errorCode : XAER_RMFAIL;
            throw XaErrors.of(
                    code, "Recovery failed on pool " + Shown.value(pool.pool().name()), pool.scrub(e));
        }
    }

    private void pause(XAException ifInterrupted) throws XAException {
        try {
            Thread.sleep(pool.isRefusal(ifInterrupted) ? RETRY_LOGIN_MILLIS : RETRY_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw ifInterrupted;
        }
    }

    /** One thread recovers for the whole server, and a silent database must not keep it. */
    private void ready(PhysicalConnection connection) throws SQLException {
        long timeout = (Long) pool.pool().settings().get(Setting.BORROW_TIMEOUT_MILLIS);
        connection.link().limitSilence(Duration.ofMillis(Math.max(timeout, 10_000)));
        connection.connection().setAutoCommit(true);
    }

    /** A user who may not list the branches may still finish one. */
    private static boolean isListed(PhysicalConnection connection, Xid xid, boolean ifDenied)
            throws XAException, SQLException {
        try {
            return list(connection).stream().anyMatch(listed -> Branch.same(listed, xid));
        } catch (MissingGrant denied) {
            return ifDenied;
        }
    }

    private static List<Xid> list(PhysicalConnection connection) throws XAException, SQLException {
        try {
            return list(connection.xaResource());
        } catch (XAException e) {
            if (!connection.transactionRules().isListingDenied(e)) {
                throw e;
            }
        }
        throw new MissingGrant(connection.transactionRules().recoveryGrant());
    }

    private static List<Xid> list(XAResource driver) throws XAException {
        Xid[] found = driver.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
        return found == null ? List.of() : List.of(found);
    }

    /** The user may not list the prepared branches. */
    private static final class MissingGrant extends SQLException {
        private static final long serialVersionUID = 1L;

        /** No driver gives this state. Unlike the class, it survives the masking of secrets. */
        static final String STATE = "XAGRA";

        MissingGrant(String grant) {
            super("To list XA branches, the user needs " + grant, STATE);
        }
    }
}
