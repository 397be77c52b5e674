package io.bucketpool.jdbc.internal.handle;

import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.jdbc.internal.session.ReadOnlyGuard;
import io.bucketpool.jdbc.internal.session.Session;
import io.bucketpool.jdbc.internal.sql.Reading;
import io.bucketpool.jdbc.internal.sql.Readings;
import io.bucketpool.jdbc.internal.sql.Trait;
import io.bucketpool.jdbc.internal.transaction.TransactionWatch;
import java.sql.BatchUpdateException;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;

/** Every statement of one connection passes here, and whoever follows its session or its transaction is told. */
record StatementWatch(
        Readings readings,
        Session session,
        ReadOnlyGuard readOnly,
        WorkRecorder recorder,
        TransactionWatch transaction) {

    /** For SQL that is about to run, or to be added to a batch. It refuses a write that read-only forbids. */
    Reading note(String sql) throws SQLException {
        Reading statement = readings.of(sql);
        recorder.note(sql, statement);
        readOnly.check(statement);
        session.note(sql, statement);
        return statement;
    }

    void before(GuardedLease lease, Reading statement, boolean batch, LiveSettings settings) throws SQLException {
        boolean enlisted = lease.isEnlisted();
        if (statement.endsTransaction()) {
            lease.refuseIfEnlisted("A statement that ends the transaction");
            beforeOwnEnd(lease, statement.has(Trait.COMMITS));
        } else if (!enlisted && transaction.wouldCommitHalf(statement)) {
            beforeOwnEnd(lease, true);
        }
        recorder.statementBegins(statement, settings, enlisted, lease.isOwners() ? null : Thread.currentThread());
        if (recorder.isInTransaction()) {
            transaction.beforeStatement(statement, batch);
        }
    }

    void after() {
        if (recorder.isInTransaction()) {
            transaction.afterStatement();
        }
    }

    /** For the error of any call. */
    void afterError(GuardedLease lease, Throwable error, boolean fatal) {
        boolean exposed = lease.physical().isExposed();
        // An application may carry on after an error that had nothing to undo. A server's branch may be doomed by it.
        boolean matters = lease.isEnlisted()
                || (recorder.isInTransaction()
                        && (transaction.hasWork() || exposed || error instanceof BatchUpdateException));
        // Once the lease is over, the connection's transaction is the next borrower's.
        if (!matters || !lease.isOpen()) {
            return;
        }
        if (fatal) {
            transaction.afterFatalError();
        } else {
            transaction.afterError(error, exposed);
        }
    }

    /** Runs before the application ends a transaction of its own, and refuses a commit if earlier work is gone. */
    void beforeOwnEnd(GuardedLease lease, boolean commits) throws SQLException {
        if (!commits) {
            transaction.clear();
            return;
        }
        try {
            transaction.beforeOwnCommit(lease.physical().isExposed());
        } catch (SQLTransactionRollbackException rolledBack) {
            recorder.transactionEnded();
            lease.endOwnTransaction(false);
            throw rolledBack;
        }
    }
}
