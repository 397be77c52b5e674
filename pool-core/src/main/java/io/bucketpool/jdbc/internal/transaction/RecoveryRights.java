package io.bucketpool.jdbc.internal.transaction;

import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Base64;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/** Whether a user could list and finish a prepared XA branch from another session, as recovery must. */
public final class RecoveryRights {
    private RecoveryRights() {}

    /** What the user lacks, or an empty string. For a connection that is in no branch. */
    public static String missing(Connection connection, TransactionRules rules, XAResource driver) throws SQLException {
        try {
            if (rules == TransactionRules.INNODB || rules.recoveryGrant().isEmpty()) {
                return missingNow(connection, rules);
            }
            driver.recover(XAResource.TMSTARTRSCAN | XAResource.TMENDRSCAN);
            return "";
        } catch (XAException e) {
            return rules.isListingDenied(e) ? rules.recoveryGrant() : "";
        } finally {
            if (!connection.getAutoCommit()) {
                connection.rollback();
            }
        }
    }

    /** As {@link #missing}, as far as the database can be asked in the middle of a branch. */
    public static String missingNow(Connection connection, TransactionRules rules) throws SQLException {
        if (rules == TransactionRules.H2) {
            return Queries.isH2Administrator(connection) ? "" : "admin rights";
        }
        if (rules == TransactionRules.INNODB && !Queries.isMariaDb(connection)) {
            try {
                Queries.query(connection, "XA RECOVER");
            } catch (SQLException e) {
                if (!rules.isListingDenied(e)) {
                    throw e;
                }
                return rules.recoveryGrant();
            }
        }
        return "";
    }

    /**
     * PostgreSQL lets only the role that prepared a branch finish it, and a borrower may have run {@code SET ROLE}. This
     * takes that role for the rest of the session, if the user may.
     */
    public static void actAsOwner(Connection connection, TransactionRules rules, Xid xid) throws SQLException {
        if (rules == TransactionRules.POSTGRESQL) {
            try (PreparedStatement become = connection.prepareStatement(
                    "SELECT set_config('role', owner, false) FROM pg_prepared_xacts WHERE gid = ?"
                            + " AND owner <> current_user AND pg_has_role(session_user, owner, 'MEMBER')")) {
                become.setString(
                        1,
                        xid.getFormatId() + "_" + base64(xid.getGlobalTransactionId()) + "_"
                                + base64(xid.getBranchQualifier()));
                become.execute();
            }
        }
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
