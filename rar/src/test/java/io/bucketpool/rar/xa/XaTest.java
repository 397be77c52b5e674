package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.rar.xa.Side.execute;
import static io.bucketpool.rar.xa.Side.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.text.BorrowId;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Map;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** XA transactions under a real transaction manager. */
class XaTest extends TwoDatabases {
    @Test
    void twoDatabasesArePreparedAndThenCommitTogether() throws Exception {
        TRANSACTIONS.begin();
        left.add(1);
        right.add(2);

        commitAfter(() -> assertThat(inDoubt()).isEqualTo(2));

        assertThat(left.stored()).containsExactly(1);
        assertThat(right.stored()).containsExactly(2);
        assertThat(left.pool().statistics().closes().values()).containsOnly(0L);
    }

    @Test
    void twoPoolsOnOneDatabaseAreTwoBranches() throws Exception {
        TRANSACTIONS.begin();
        left.add(1);
        left.twin().add(2);

        commitAfter(() -> assertThat(inDoubt()).isEqualTo(2));

        assertThat(left.stored()).containsExactly(1, 2);
    }

    @Test
    void aRollbackStoresNothingAndKeepsTheConnections() throws Exception {
        TRANSACTIONS.begin();
        left.add(1);
        right.add(1);
        TRANSACTIONS.rollback();

        assertThat(left.stored()).isEmpty();
        assertThat(right.stored()).isEmpty();
        assertThat(left.pool().statistics().closes().values()).containsOnly(0L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aRefusalAtPrepareOrAtAOnePhaseCommitRollsAllBack(boolean twoPhases) throws Exception {
        TRANSACTIONS.begin();
        if (twoPhases) {
            left.add(1);
        }
        try (Connection connection = right.enlist()) {
            insert(connection, 7);
            insert(connection, 7);
        }

        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        assertThat(left.stored()).isEmpty();
        assertThat(right.stored()).isEmpty();
    }

    @Test
    void aLostSerializationAtCommitIsARollbackAndNoHeuristicOutcome() throws Exception {
        TRANSACTIONS.begin();
        try (Connection ours = left.enlist();
                Connection rival = postgres.connect(left.database)) {
            rival.setAutoCommit(false);
            for (Connection each : List.of(ours, rival)) {
                execute(each, "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
                execute(each, "SELECT count(*) FROM item");
            }
            insert(ours, 1);
            insert(rival, 2);
            rival.commit();
        }

        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        assertThat(left.stored()).containsExactly(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aTransactionThatTheDatabaseGaveUpAtACaughtErrorCommitsNowhere(boolean twoPhases) throws Exception {
        TRANSACTIONS.begin();
        if (twoPhases) {
            left.add(1);
        }
        try (Connection connection = right.enlist()) {
            insert(connection, 1);
            assertThatThrownBy(() -> execute(connection, "SELECT 1/0")).isInstanceOf(SQLException.class);
        }

        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        assertThat(left.stored()).isEmpty();
    }

    @Test
    void aLocalTransactionThatTheDatabaseGaveUpDoesNotReportSuccess() throws Exception {
        ManagedConnection managed = left.managed();
        managed.getLocalTransaction().begin();
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            assertThatThrownBy(() -> execute(connection, "SELECT 1/0")).isInstanceOf(SQLException.class);
        }

        assertThatThrownBy(managed.getLocalTransaction()::commit).hasMessageContaining("gave up the transaction");
    }

    @Test
    void anErrorUndoneByASavepointStillCommits() throws Exception {
        TRANSACTIONS.begin();
        try (Connection connection = left.enlist()) {
            insert(connection, 1);
            execute(connection, "SAVEPOINT here");
            assertThatThrownBy(() -> execute(connection, "SELECT 1/0")).isInstanceOf(SQLException.class);
            execute(connection, "ROLLBACK TO here");
        }
        TRANSACTIONS.commit();

        assertThat(left.stored()).containsExactly(1);
    }

    @Test
    void aHandleTakenFirstJoinsSurvivesSuspensionAndCarriesOnAfterwards() throws Exception {
        ManagedConnection managed = left.managed();
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            for (int id = 1; id <= 2; id++) {
                TRANSACTIONS.begin();
                for (int flag : new int[] {XAResource.TMSUSPEND, XAResource.TMSUCCESS}) {
                    TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
                    TRANSACTIONS.getTransaction().delistResource(managed.getXAResource(), flag);
                }
                TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
                insert(connection, id);
                assertThatThrownBy(connection::commit).hasMessageContaining("enlisted");
                if (id == 1) {
                    TRANSACTIONS.rollback();
                } else {
                    commitAfter(() -> {});
                }
            }
            insert(connection, 3);
            assertThat(left.stored()).containsExactly(2, 3);
        }
    }

    @Test
    void aBranchThatGotNoConnectionStopsNoOtherFromCommitting() throws Exception {
        left.pool().configure(Map.of("borrowTimeoutMillis", "50"));
        operations(left.pool()).suspend();
        TRANSACTIONS.begin();
        ManagedConnection managed = left.managed();
        TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
        assertThatThrownBy(() -> managed.getConnection(null, null))
                .hasCauseInstanceOf(SQLTransientConnectionException.class);
        managed.destroy();
        right.add(1);

        TRANSACTIONS.commit();

        assertThat(right.stored()).containsExactly(1);
    }

    @Test
    void aManagedConnectionDestroyedWithWorkUnpreparedFailsTheCommitAndItsConnectionIsNotReused() throws Exception {
        TRANSACTIONS.begin();
        right.add(1);
        ManagedConnection managed = left.managed();
        TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
        insert((Connection) managed.getConnection(null, null), 1);
        managed.destroy();

        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        for (int id = 2; id <= 4; id++) {
            TRANSACTIONS.begin();
            left.add(id);
            TRANSACTIONS.commit();
        }
        assertThat(left.stored()).containsExactly(2, 3, 4);
        assertThat(right.stored()).isEmpty();
    }

    @Test
    void afterATimeoutNoHandleOrStatementStoresAnything() throws Exception {
        TRANSACTIONS.setTransactionTimeout(1);
        TRANSACTIONS.begin();
        try (Connection connection = left.enlist();
                PreparedStatement earlier = connection.prepareStatement("INSERT INTO item VALUES (1)")) {
            assertThatThrownBy(() -> {
                        while (true) {
                            earlier.executeUpdate();
                        }
                    })
                    .isInstanceOf(SQLException.class);
            await().pollInSameThread().until(() -> TRANSACTIONS.getStatus() == Status.STATUS_ROLLEDBACK);

            assertThatThrownBy(earlier::executeUpdate).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> insert(connection, 2)).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> left.managed().getConnection(null, null)).hasMessageContaining("rolled back");
        }
        TRANSACTIONS.rollback();

        assertThat(left.stored()).isEmpty();
    }

    @Test
    void noOperationDisturbsABranchBeforeOrAfterItIsPrepared() throws Exception {
        BucketPool<?> pool = left.pool();
        TRANSACTIONS.begin();
        left.add(1);
        right.add(1);
        pool.configure(Map.of("bucketSize", "3", "maxLifetimeMillis", "1"));
        operations(pool).defragment();
        operations(pool).flush();

        commitAfter(() -> {
            operations(pool).drain();
            assertThatThrownBy(() -> operations(pool).abort(BorrowId.bare(held(pool))))
                    .hasMessageContaining("cannot be aborted");
        });

        assertThat(left.stored()).containsExactly(1);
    }

    @Test
    void anAbortBeforePrepareRollsAllBackAndAHandleLeakedFromATransactionCanBeAborted() throws Exception {
        TRANSACTIONS.begin();
        right.add(1);
        left.add(1);
        operations(left.pool()).abort(BorrowId.bare(held(left.pool())));
        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        assertThat(right.stored()).isEmpty();

        TRANSACTIONS.begin();
        Connection leaked = left.enlist();
        TRANSACTIONS.commit();
        operations(left.pool()).abort(BorrowId.bare(held(left.pool())));
        assertThat(leaked.isClosed()).isTrue();
    }

    private static long held(BucketPool<?> pool) {
        return pool.snapshot().buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> !slot.holder().isEmpty())
                .findFirst()
                .orElseThrow()
                .connectionId();
    }
}
