package io.bucketpool.rar;

import static javax.transaction.xa.XAException.XAER_NOTA;

import java.sql.SQLException;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** The error codes that tell a transaction manager what became of a branch. A wrong one loses data. */
final class XaErrors {
    private static final int DEEPEST_CAUSE = 16;

    private XaErrors() {}

    static XAException of(int code, String message, @Nullable Throwable cause) {
        XAException error = new XAException(cause == null ? message : message + ": " + cause);
        error.errorCode = code;
        error.initCause(cause);
        return error;
    }

    /** The code to pass on for a failed prepare or one-phase commit. */
    static int codeFor(XAException error) {
        if (isVerdict(error)) {
            return error.errorCode;
        }
        return isRollback(error) ? XAException.XA_RBROLLBACK : XAException.XAER_RMFAIL;
    }

    /** Whether the database surely rolled the branch back. PostgreSQL's driver reports a lost serialization as RMFAIL. */
    static boolean isRollback(XAException error) {
        if (error.errorCode >= XAException.XA_RBBASE && error.errorCode <= XAException.XA_RBEND) {
            return true;
        }
        Throwable cause = error.getCause();
        for (int depth = 0; cause != null && depth < DEEPEST_CAUSE; depth++, cause = cause.getCause()) {
            if (cause instanceof SQLException refusal && refusal.getSQLState() != null) {
                // 40003 is the standard's "completion unknown".
                return refusal.getSQLState().matches("23...|40(?!003)...");
            }
        }
        return false;
    }

    /**
     * Whether the database has said what became of a prepared branch. Any other failure leaves it in doubt, whatever its
     * code: drivers report a killed connection as RMERR, which after a commit would mean that it was rolled back.
     */
    static boolean isVerdict(XAException error) {
        return switch (error.errorCode) {
            case XAER_NOTA,
                    XAException.XA_HEURCOM,
                    XAException.XA_HEURRB,
                    XAException.XA_HEURMIX,
                    XAException.XA_HEURHAZ -> true;
            default -> error.errorCode >= XAException.XA_RBBASE && error.errorCode <= XAException.XA_RBEND;
        };
    }
}
