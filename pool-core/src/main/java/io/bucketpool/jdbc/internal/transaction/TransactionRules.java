package io.bucketpool.jdbc.internal.transaction;

import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.calls.DriverMethods;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** How to learn from one kind of database what became of a transaction. The defaults go by the SQL standard. */
public enum TransactionRules {
    STANDARD,

    /** As the standard, but only an administrator is shown the prepared branches. */
    H2,

    POSTGRESQL {
        /** The driver knows the state, and refuses this call in a transaction without a round trip. */
        @Override
        public boolean isOpen(Connection connection) throws SQLException {
            return fails(() -> connection.setReadOnly(connection.isReadOnly()), ACTIVE_TRANSACTION);
        }

        /** Never: an error leaves the transaction open, and {@linkplain #isAborted aborted}. */
        @Override
        boolean wasRolledBackAt(Throwable error, Connection connection, FailedStatement failed) {
            return false;
        }

        /** Each answer tells the driver. Only behind a wrapper that hides the driver is the server asked. */
        @Override
        boolean isAborted(Connection connection) throws SQLException {
            String state = DriverMethods.unwrap(connection, DriverMethods.POSTGRESQL_CONNECTION)
                    .map(own -> DriverMethods.text(own, "getTransactionState"))
                    .orElse("");
            return state.isEmpty()
                    ? fails(() -> Queries.query(connection, "SELECT 1"), "25P02")
                    : state.equals("FAILED");
        }

        /** Whatever the error, such as a deferred trigger's own. Only a lost session leaves the outcome unknown. */
        @Override
        public boolean wasRolledBackAtCommit(Throwable error, Connection connection) throws SQLException {
            return Errors.anyMatch(error, cause -> true)
                    && !Errors.anyMatch(error, cause -> Errors.state(cause).equals(COMPLETION_UNKNOWN))
                    && connection.isValid(ANSWER_SECONDS);
        }

        @Override
        public void waitForNoReplica(Connection connection) throws SQLException {
            Queries.execute(connection, "SET synchronous_commit = local");
        }

        /** A session runs a prepare to its end even if the driver has timed out and gone. */
        @Override
        public boolean awaitRelease(Connection connection, String sessionId) throws SQLException, InterruptedException {
            return awaitNoRow(
                    connection, "SELECT pid FROM pg_stat_activity WHERE state = 'active' AND pid = ", sessionId);
        }
    },

    /** MariaDB and MySQL, with either driver. Only MySQL needs the grant, and it may refuse with its general XA error. */
    INNODB("XA_RECOVER_ADMIN on *.*", 1401, 1227) {
        /** MariaDB has a variable for it. MySQL shows it only by refusing to set up the next transaction. */
        @Override
        public boolean isOpen(Connection connection) throws SQLException {
            if (Queries.isMariaDb(connection)) {
                return "1".equals(Queries.query(connection, "SELECT @@in_transaction"));
            }
            if (fails(() -> Queries.execute(connection, "SET TRANSACTION READ ONLY"), ACTIVE_TRANSACTION)) {
                return true;
            }
            // There is nothing to roll back. This only undoes READ ONLY.
            Queries.execute(connection, "ROLLBACK");
            return false;
        }

        /**
         * The drivers carry on with a batch after an error and report only one, so a later entry can open a new
         * transaction and hide a rollback. A savepoint shows it, since it ends with its transaction.
         */
        @Override
        boolean markBatch(Connection connection) throws SQLException {
            Queries.execute(connection, "SAVEPOINT bucketpool_batch");
            return true;
        }

        @Override
        boolean wasRolledBackAt(Throwable error, Connection connection, FailedStatement failed) throws SQLException {
            if (failed.inMarkedBatch()) {
                return fails(() -> Queries.execute(connection, "RELEASE SAVEPOINT bucketpool_batch"), "42000");
            }
            // A wrong name, syntax, value or key, or a trigger's signal, undoes nothing, though no transaction may be
            // open after it, as on MyISAM tables. Only a procedure can have rolled back before such an error.
            return (failed.mayCall() || !hasState(error, "(21|22|23|42|45)..."))
                    && askAfter(error, connection, failed.hadWork());
        }

        /**
         * A prepared branch belongs to its session until that has ended. In the instant that it ends, MariaDB answers
         * another session's commit with success and commits nothing. The session leaves the process list just before
         * that instant is over, hence the last pause.
         */
        @Override
        public boolean awaitRelease(Connection connection, String sessionId) throws SQLException, InterruptedException {
            boolean gone =
                    awaitNoRow(connection, "SELECT id FROM information_schema.processlist WHERE id = ", sessionId);
            Thread.sleep(RELEASE_PAUSE_MILLIS);
            return gone;
        }
    },

    SQL_SERVER("the role SqlJDBCXAUser in the database master", 229) {
        @Override
        public boolean isOpen(Connection connection) throws SQLException {
            return !"0".equals(Queries.query(connection, "SELECT @@TRANCOUNT"));
        }

        /** An update conflict (3960) has no state of class 40, and under XACT_ABORT any error rolls everything back. */
        @Override
        boolean wasRolledBackAt(Throwable error, Connection connection, FailedStatement failed) throws SQLException {
            return askAfter(error, connection, failed.hadWork());
        }
    },

    /**
     * An error undoes only its own statement, even a deadlock or a serialization failure. To a user without the grant, the
     * view or the package does not exist.
     */
    ORACLE("SELECT on SYS.DBA_PENDING_TRANSACTIONS and EXECUTE on SYS.DBMS_XA", 942, 6550) {
        @Override
        public boolean isOpen(Connection connection) throws SQLException {
            return Queries.query(connection, "SELECT DBMS_TRANSACTION.LOCAL_TRANSACTION_ID FROM DUAL") != null;
        }
    },

    /** A deadlock or a lock timeout that rolls everything back has a state of class 40, as the standard asks. */
    DB2 {
        /** Only the driver knows, and it needs no round trip. Under autocommit it counts an open cursor too. */
        @Override
        public boolean isOpen(Connection connection) throws SQLException {
            try {
                Class<?> own = DriverMethods.type(connection, "com.ibm.db2.jcc.DB2Connection");
                return !connection.getAutoCommit()
                        && (Boolean) own.getMethod("isInDB2UnitOfWork").invoke(connection.unwrap(own));
            } catch (ReflectiveOperationException e) {
                throw new SQLException("The driver cannot say whether a transaction is open", e);
            }
        }
    };

    /** How long a database has to show that a connection is alive. */
    public static final int ANSWER_SECONDS = 5;

    private static final String ACTIVE_TRANSACTION = "25001";
    private static final String COMPLETION_UNKNOWN = "40003";
    private static final String ROLLBACK_STATES = "40...";
    private static final int RELEASE_POLLS = 10;
    private static final long RELEASE_PAUSE_MILLIS = 100;

    private final String recoveryGrant;

    @SuppressWarnings("ImmutableEnumChecker") // Set.of makes an immutable one.
    private final Set<Integer> listingDenied;

    /**
     * What is known of a statement that has failed.
     *
     * @param hadWork whether an earlier statement of the transaction left something to lose
     * @param mayCall whether it may have run a procedure
     */
    record FailedStatement(boolean hadWork, boolean inMarkedBatch, boolean mayCall) {}

    TransactionRules() {
        this("");
    }

    TransactionRules(String recoveryGrant, Integer... listingDenied) {
        this.recoveryGrant = recoveryGrant;
        this.listingDenied = Set.of(listingDenied);
    }

    /** Whether the database says that a transaction is open. False if it has no way to say. */
    public boolean isOpen(Connection connection) throws SQLException {
        return false;
    }

    /** Runs before a batch. Returns whether it has left a mark for {@link #wasRolledBackAt} to look for. */
    boolean markBatch(Connection connection) throws SQLException {
        return false;
    }

    /** Whether the error that has just been thrown undid more than its own statement. */
    boolean wasRolledBackAt(Throwable error, Connection connection, FailedStatement failed) throws SQLException {
        return hasState(error, ROLLBACK_STATES);
    }

    /** Whether a transaction that has ended at failed DDL was committed by it. */
    boolean commitsBeforeDdl() {
        return this == INNODB;
    }

    /** Whether the transaction is still open, but would answer a commit with a silent rollback. */
    boolean isAborted(Connection connection) throws SQLException {
        return false;
    }

    /** Whether the error of a prepare or a one-phase commit, on a connection that is not lost, proves a rollback. */
    public boolean wasRolledBackAtCommit(Throwable error, Connection connection) throws SQLException {
        return hasState(error, "23...|40...") && !hasState(error, COMPLETION_UNKNOWN);
    }

    /** Whether a prepared branch that only read, and no other, is rolled back when its session ends. */
    public boolean rollsBackPreparedReaders() {
        return this == INNODB;
    }

    /**
     * Whether a replica lists prepared branches. To finish one there would stop the replication. A PostgreSQL standby has
     * them, but lists none until it is promoted.
     */
    public boolean replicasListBranches() {
        return this == INNODB;
    }

    /** Lets a session finish branches on a server whose synchronous replicas have left it. */
    public void waitForNoReplica(Connection connection) throws SQLException {}

    /** What a user must be granted to list the prepared branches, or an empty string. */
    public String recoveryGrant() {
        return recoveryGrant;
    }

    /** Whether listing the prepared branches failed for lack of the {@link #recoveryGrant}. */
    public boolean isListingDenied(Throwable error) {
        return Errors.anyMatch(error, cause -> listingDenied.contains(cause.getErrorCode()));
    }

    /** Waits up to a second for a lost session to let go of its branch, and returns whether it has. */
    public boolean awaitRelease(Connection connection, String sessionId) throws SQLException, InterruptedException {
        return true;
    }

    /**
     * Asks whether the transaction has ended, but only after an error from the database. One with no vendor code is the
     * driver's own, and may come in the middle of a streamed result, where no query can run.
     */
    final boolean askAfter(Throwable error, Connection connection, boolean hadWork) throws SQLException {
        return Errors.anyMatch(error, cause -> cause.getErrorCode() > 0)
                && (hadWork || hasState(error, ROLLBACK_STATES))
                && !isOpen(connection);
    }

    private static boolean awaitNoRow(Connection connection, String queryUpToId, String sessionId)
            throws SQLException, InterruptedException {
        for (int polls = 0; polls < RELEASE_POLLS; polls++) {
            if (sessionId.isEmpty() || Queries.query(connection, queryUpToId + Long.parseLong(sessionId)) == null) {
                return true;
            }
            Thread.sleep(RELEASE_PAUSE_MILLIS);
        }
        return false;
    }

    private static boolean hasState(Throwable error, String pattern) {
        return Errors.anyMatch(error, cause -> Errors.state(cause).matches(pattern));
    }

    /** Whether a call fails with this SQL state. Any other failure is thrown. */
    private static boolean fails(Step<SQLException> call, String state) throws SQLException {
        try {
            call.run();
            return false;
        } catch (SQLException e) {
            if (Errors.state(e).equals(state)) {
                return true;
            }
            throw e;
        }
    }
}
