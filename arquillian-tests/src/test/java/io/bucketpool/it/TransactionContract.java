package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.it.app.Jndi;
import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import jakarta.transaction.SystemException;
import jakarta.transaction.Transaction;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransactionRollbackException;
import java.sql.SQLTransientConnectionException;
import java.util.concurrent.Future;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What holds of one pool in transactions, whether it is a local resource or an XA one. */
abstract class TransactionContract extends InServer {
    private final PoolControls pool;
    private DataSource source;

    TransactionContract(String poolName) {
        pool = PoolControls.of(poolName);
    }

    @BeforeEach
    void lookUpPool() {
        source = Jndi.pool(pool.name());
    }

    @Test
    void theContainerCommitsAndRollsBack() throws Exception {
        clerk.add(source, "container commit");
        clerk.addAndRollBack(source, "container rollback");

        assertThat(Notes.count(source, "container commit")).isOne();
        assertThat(Notes.count(source, "container rollback")).isZero();
    }

    @Test
    void aUserTransactionCommitsAndRollsBack() throws Exception {
        transaction.begin();
        Notes.add(source, "user commit");
        transaction.commit();
        transaction.begin();
        Notes.add(source, "user rollback");
        transaction.rollback();

        assertThat(Notes.count(source, "user commit")).isOne();
        assertThat(Notes.count(source, "user rollback")).isZero();
    }

    @Test
    void aTransactionKeepsOneConnectionUntilItEnds() throws Exception {
        transaction.begin();
        String first;
        try (Connection connection = source.getConnection()) {
            first = Notes.transaction(connection);
        }
        assertThat(pool.count("InUse")).isOne();
        try (Connection connection = source.getConnection()) {
            assertThat(Notes.transaction(connection)).isEqualTo(first);
        }
        transaction.commit();

        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void handlesThatAreOpenTogetherShareTheTransactionInWhicheverOrderTheyClose() throws Exception {
        transaction.begin();
        Connection first = source.getConnection();
        String shared = Notes.transaction(first);
        try (Connection inner = source.getConnection()) {
            assertThat(Notes.transaction(inner)).isEqualTo(shared);
        }
        try (Connection last = source.getConnection()) {
            first.close();
            assertThat(Notes.transaction(last)).isEqualTo(shared);
            Notes.add(last, "together");
        }
        transaction.commit();

        assertThat(Notes.count(source, "together")).isOne();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void anInnerTransactionOutlivesTheRollbackOfTheOuter() throws Exception {
        transaction.begin();
        Notes.add(source, "outer");
        clerk.addInOwnTransaction(source, "inner");
        transaction.rollback();

        assertThat(Notes.count(source, "outer")).isZero();
        assertThat(Notes.count(source, "inner")).isOne();
    }

    @Test
    void aConnectionTakenBeforeBeginJoinsEachTransactionAndCarriesOnBetweenThem() throws Exception {
        try (Connection connection = source.getConnection()) {
            transaction.begin();
            Notes.add(connection, "early rollback");
            transaction.rollback();
            Notes.add(connection, "between");
            transaction.begin();
            Notes.add(connection, "early commit");
            transaction.commit();
            Notes.add(connection, "afterwards");
        }

        assertThat(Notes.count(source, "early rollback")).isZero();
        assertThat(Notes.count(source, "between")).isOne();
        assertThat(Notes.count(source, "early commit")).isOne();
        assertThat(Notes.count(source, "afterwards")).isOne();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void unfinishedWorkOfTheApplicationsOwnIsNeverCommittedWithATransactionOfTheServers() throws Exception {
        try (Connection connection = source.getConnection()) {
            connection.setAutoCommit(false);
            Notes.add(connection, "own, committed");
            connection.commit();
            Notes.add(connection, "own, unfinished");

            assertThatThrownBy(() -> {
                        transaction.begin();
                        Notes.add(connection, "the server's");
                        transaction.commit();
                    })
                    .isInstanceOfAny(SystemException.class, RollbackException.class, SQLException.class);
        }
        leaveNoTransaction();

        assertThat(Notes.count(source, "own, committed")).isOne();
        assertThat(Notes.count(source, "own, unfinished")).isZero();
        assertThat(Notes.count(source, "the server's")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void aSerializedCopyOfTheDataSourceHoldsNoSecretAndEnlists() throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(source);
        // A server's marshaller finds each class in the module that it came from.
        ObjectInputStream stored = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())) {
            @Override
            protected Class<?> resolveClass(ObjectStreamClass type) throws ClassNotFoundException {
                return Class.forName(type.getName(), false, source.getClass().getClassLoader());
            }
        };
        DataSource copy = (DataSource) stored.readObject();

        transaction.begin();
        Notes.add(copy, "copy rollback");
        transaction.rollback();
        clerk.add(copy, "copy commit");

        assertThat(bytes.toString(UTF_8)).doesNotContain("pw-", "jdbc:");
        assertThat(Notes.count(source, "copy rollback")).isZero();
        assertThat(Notes.count(source, "copy commit")).isOne();
    }

    @Test
    void theApplicationCannotEndTheServersTransaction() throws Exception {
        transaction.begin();
        try (Connection connection = source.getConnection()) {
            Notes.add(connection, "not mine to end");

            assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
            assertThatThrownBy(connection::rollback).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> connection.setAutoCommit(true)).isInstanceOf(SQLException.class);
        }
        assertThat(Notes.count(source, "not mine to end")).isOne();
        transaction.rollback();

        assertThat(Notes.count(source, "not mine to end")).isZero();
    }

    @Test
    void aTransactionWhoseConnectionDiesDoesNotCommit() throws Exception {
        transaction.begin();
        Notes.add(source, "lost");
        assertThatThrownBy(() -> Notes.query(source, "SELECT pg_terminate_backend(pg_backend_pid())"))
                .isInstanceOf(SQLException.class);
        assertThatThrownBy(() -> Notes.add(source, "lost")).isInstanceOf(SQLException.class);

        // Payara has only the latter for a local commit that fails.
        assertThatThrownBy(transaction::commit).isInstanceOfAny(RollbackException.class, SystemException.class);
        assertThat(Notes.count(source, "lost")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void afterATimeoutNothingIsStoredThroughAnyHandleOrStatement() throws Exception {
        transaction.setTransactionTimeout(2);
        transaction.begin();
        try (Connection connection = source.getConnection();
                PreparedStatement earlier = connection.prepareStatement(Notes.INSERT)) {
            earlier.setString(1, "late");
            earlier.executeUpdate();
            eventually().until(this::hasTimedOut);

            Throwable[] failures = {
                catchThrowable(earlier::executeUpdate),
                catchThrowable(() -> Notes.add(connection, "late")),
                catchThrowable(() -> Notes.add(source, "late"))
            };
            // Payara only marks the transaction, so there the writes may go into it.
            if (transaction.getStatus() == Status.STATUS_ROLLEDBACK) {
                assertThat(failures).allMatch(SQLTransactionRollbackException.class::isInstance);
            }
        }
        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

        assertThat(Notes.count(source, "late")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void writesThatRaceATimeoutAreNotStored() throws Exception {
        transaction.setTransactionTimeout(1);
        transaction.begin();
        try (Connection connection = source.getConnection()) {
            while (!hasTimedOut()) {
                Notes.add(connection, "racing");
            }
            Notes.add(connection, "racing");
        } catch (SQLException e) {
            assertThat(transaction.getStatus()).as(e.toString()).isNotEqualTo(Status.STATUS_ACTIVE);
        }
        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);

        assertThat(Notes.count(source, "racing")).isZero();
        eventually().until(() -> pool.count("InUse") == 0);
    }

    @Test
    void nothingThatAnOperatorOrALifetimeDoesDisturbsATransaction() throws Exception {
        String before = "bucketSize=" + pool.get("BucketSize") + ", maxLifetimeMillis=" + pool.get("MaxLifetimeMillis");
        transaction.begin();
        try {
            Notes.add(source, "undisturbed");
            String own = transactionOf(source);
            int expired = pool.count("ClosedExpired");
            pool.call("configure", "bucketSize=3, maxLifetimeMillis=1000");
            eventually().until(() -> pool.count("ClosedExpired") >= expired + 3);
            for (String operation : new String[] {"sweep", "defragment", "flush", "drain", "resume"}) {
                pool.call(operation);
                assertThat(transactionOf(source)).as(operation).isEqualTo(own);
            }
            for (int i = 0; i < 10; i++) {
                String other = start(() -> transactionOf(source)).get();
                assertThat(other.split("/")[0]).isNotEqualTo(own.split("/")[0]);
            }
        } finally {
            pool.call("resume");
            pool.call("configure", before);
        }
        transaction.commit();

        assertThat(Notes.count(source, "undisturbed")).isOne();
    }

    @Test
    void aThousandFailuresOfAnExhaustedPoolEachTakeOneTimeoutAndCostNoCapacity() throws Exception {
        String before = "bucketSize=" + pool.get("BucketSize") + ", maxPoolSize=" + pool.get("MaxPoolSize");
        pool.call("configure", "bucketSize=2, maxPoolSize=2");
        int timeouts = pool.count("Timeouts");
        try (Connection first = source.getConnection();
                Connection second = source.getConnection()) {
            pool.set("BorrowTimeoutMillis", 1L);
            Future<?> failures = start(() -> {
                for (int i = 0; i < 500; i++) {
                    assertExhausted();
                    transaction.begin();
                    assertExhausted();
                    transaction.rollback();
                }
                return null;
            });
            failures.get();
            Notes.add(first, "exhausted");
            Notes.add(second, "exhausted");
        } finally {
            pool.call("configure", before + ", borrowTimeoutMillis=30000");
        }

        assertThat(pool.count("Timeouts")).isEqualTo(timeouts + 1000);
        assertThat(Notes.count(source, "exhausted")).isEqualTo(2);
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void aTransactionThatFoundNoConnectionCanTryAgain() throws Exception {
        transaction.begin();
        try {
            pool.call("suspend");
            pool.set("BorrowTimeoutMillis", 50L);
            assertExhausted();
        } finally {
            pool.set("BorrowTimeoutMillis", 30_000L);
            pool.call("resume");
        }
        Notes.add(source, "second try");
        assertThat(start(() -> Notes.count(source, "second try")).get()).isZero();
        transaction.commit();

        assertThat(Notes.count(source, "second try")).isOne();
    }

    @Test
    void aTransactionThatTimesOutWhileItWaitsStoresNothing() throws Exception {
        pool.call("suspend");
        transaction.setTransactionTimeout(1);
        transaction.begin();
        Transaction waiting = Jndi.manager().getTransaction();
        Future<?> resume = start(() -> {
            try {
                eventually().until(() -> isTimedOut(waiting.getStatus()));
            } finally {
                pool.call("resume");
            }
            return null;
        });

        assertThatThrownBy(() -> {
                    Notes.add(source, "waited");
                    transaction.commit();
                })
                .isInstanceOfAny(SQLException.class, RollbackException.class);
        leaveNoTransaction();
        resume.get();

        assertThat(Notes.count(source, "waited")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void anotherUsersCredentialsAreRefused() throws Exception {
        assertThatThrownBy(() -> source.getConnection("someone", "else"))
                .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
        assertThat(pool.count("InUse")).isZero();
    }

    private void assertExhausted() {
        assertThatThrownBy(source::getConnection)
                .isExactlyInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining(pool.name());
    }

    private boolean hasTimedOut() throws Exception {
        return isTimedOut(transaction.getStatus());
    }

    private static boolean isTimedOut(int status) {
        return status == Status.STATUS_ROLLEDBACK || status == Status.STATUS_MARKED_ROLLBACK;
    }

    private static String transactionOf(DataSource source) throws SQLException {
        try (Connection connection = source.getConnection()) {
            return Notes.transaction(connection);
        }
    }
}
