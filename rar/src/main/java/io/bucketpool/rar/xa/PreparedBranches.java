package io.bucketpool.rar.xa;

import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.physical.PhysicalConnection;
import java.sql.SQLException;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Reads one database's list of the branches that are prepared. */
final class PreparedBranches {
    /** No driver gives this state. Unlike a class, it survives the masking of secrets. */
    private static final String MISSING_GRANT = "XAGRA";

    private PreparedBranches() {}

    static List<Xid> on(PhysicalConnection connection) throws XAException, SQLException {
        try {
            return on(connection.xaResource());
        } catch (XAException e) {
            if (!connection.transactionRules().isListingDenied(e)) {
                throw e;
            }
        }
        throw new SQLException(
                "To list XA branches, the user needs "
                        + connection.transactionRules().recoveryGrant(),
                MISSING_GRANT);
    }

    static boolean include(XAResource driver, BranchId id) throws XAException {
        return on(driver).stream().map(BranchId::of).anyMatch(id::equals);
    }

    /** A user who may not list the branches may still finish one. */
    static boolean include(PhysicalConnection connection, BranchId id, boolean ifDenied)
            throws XAException, SQLException {
        try {
            return on(connection).stream().map(BranchId::of).anyMatch(id::equals);
        } catch (SQLException e) {
            if (isMissingGrant(e)) {
                return ifDenied;
            }
            throw e;
        }
    }

    /** Whether the failure is that the user may not list the branches. */
    static boolean isMissingGrant(Throwable failure) {
        return Errors.anyMatch(failure, cause -> MISSING_GRANT.equals(cause.getSQLState()));
    }

    private static List<Xid> on(XAResource driver) throws XAException {
        Xid[] found = driver.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
        return found == null ? List.of() : List.of(found);
    }
}
