package io.bucketpool.rar.xa;

import static javax.transaction.xa.XAException.XAER_NOTA;

import java.sql.SQLException;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The error codes that tell a transaction manager what became of a branch. A wrong one loses data. */
final class XaErrors {
    private static final String UNDEFINED_OBJECT = "42704";

    private XaErrors() {}

    static XAException of(int code, String message, @Nullable Throwable cause) {
        XAException error = new XAException(cause == null ? message : message + ": " + cause);
        error.errorCode = code;
        error.initCause(cause);
        return error;
    }

    static boolean isRollback(XAException error) {
        return error.errorCode >= XAException.XA_RBBASE && error.errorCode <= XAException.XA_RBEND;
    }

    /** Whether the database decided a prepared branch by itself. It remembers that until it is told to forget. */
    static boolean isHeuristic(XAException error) {
        return error.errorCode >= XAException.XA_HEURMIX && error.errorCode <= XAException.XA_HEURHAZ;
    }

    /** On the connection that prepared the branch, PostgreSQL's driver gives this as RMERR, with a state of its own. */
    static boolean isUnknownBranch(XAException error) {
        return error.errorCode == XAER_NOTA
                || (error.getCause() instanceof SQLException cause && UNDEFINED_OBJECT.equals(cause.getSQLState()));
    }

    /**
     * Whether the database has said what became of a branch. Any other failure leaves it in doubt, whatever its code:
     * drivers report a killed connection as RMERR, which after a commit would mean that it was rolled back.
     */
    static boolean tellsOutcome(XAException error) {
        return error.errorCode == XAER_NOTA || isHeuristic(error) || isRollback(error);
    }
}
