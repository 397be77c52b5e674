package io.bucketpool.jdbc.internal.transaction;

import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.H2;
import io.bucketpool.jdbc.internal.dialect.MySqlFamily;
import io.bucketpool.jdbc.internal.dialect.PostgreSql;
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
    public static String missing(Connection connection, XAResource driver) throws SQLException {
        Dialect dialect = Dialect.of(connection);
        TransactionRules rules = dialect.transactions;
        try {
            if (dialect instanceof MySqlFamily || rules.recoveryGrant().isEmpty()) {
                return missingNow(connection, dialect);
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
    public static String missingNow(Connection connection, Dialect dialect) throws SQLException {
        if (dialect instanceof H2) {
            return isH2Administrator(connection) ? "" : "admin rights";
        }
        if (dialect instanceof MySqlFamily && !isMariaDb(connection)) {
            try {
                Dialect.query(connection, "XA RECOVER");
            } catch (SQLException e) {
                if (!dialect.transactions.isListingDenied(e)) {
                    throw e;
                }
                return dialect.transactions.recoveryGrant();
            }
        }
        return "";
    }

    /**
     * PostgreSQL lets only the role that prepared a branch finish it, and a borrower may have run {@code SET ROLE}. This
     * takes that role for the rest of the session, if the user may.
     */
    public static void actAsOwner(Connection connection, Xid xid) throws SQLException {
        if (Dialect.of(connection) instanceof PostgreSql) {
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

    public static boolean isH2Administrator(Connection connection) throws SQLException {
        return Dialect.query(
                        connection,
                        "SELECT 1 FROM INFORMATION_SCHEMA.USERS WHERE USER_NAME = CURRENT_USER AND IS_ADMIN")
                != null;
    }

    public static boolean isMariaDb(Connection connection) throws SQLException {
        return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
    }

    private static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }
}
