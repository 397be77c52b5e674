package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.Clerk;
import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import jakarta.ejb.EJB;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Status;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import org.junit.jupiter.api.Test;

public class TransactionsIT extends InServer {
    private final PoolControls pool = PoolControls.of("orders");

    @EJB
    private Clerk clerk;

    @Test
    void theContainerCommitsAndRollsBack() throws Exception {
        clerk.add("container commit");
        clerk.addAndRollBack("container rollback");

        assertThat(Notes.count(orders, "container commit")).isOne();
        assertThat(Notes.count(orders, "container rollback")).isZero();
    }

    @Test
    void aUserTransactionCommitsAndRollsBack() throws Exception {
        transaction.begin();
        Notes.add(orders, "user commit");
        transaction.commit();
        transaction.begin();
        Notes.add(orders, "user rollback");
        transaction.rollback();

        assertThat(Notes.count(orders, "user commit")).isOne();
        assertThat(Notes.count(orders, "user rollback")).isZero();
    }

    @Test
    void aTransactionKeepsOneConnectionUntilItEnds() throws Exception {
        transaction.begin();
        String first;
        try (Connection connection = orders.getConnection()) {
            first = Notes.transaction(connection);
        }
        assertThat(pool.count("InUse")).isOne();
        try (Connection connection = orders.getConnection()) {
            assertThat(Notes.transaction(connection)).isEqualTo(first);
        }
        transaction.commit();

        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void anInnerTransactionOutlivesTheRollbackOfTheOuter() throws Exception {
        transaction.begin();
        Notes.add(orders, "outer");
        clerk.addInOwnTransaction("inner");
        transaction.rollback();

        assertThat(Notes.count(orders, "outer")).isZero();
        assertThat(Notes.count(orders, "inner")).isOne();
    }

    @Test
    void aConnectionTakenBeforeBeginJoinsEachTransactionAndCarriesOnBetweenThem() throws Exception {
        try (Connection connection = orders.getConnection()) {
            transaction.begin();
            Notes.add(connection, "early rollback");
            transaction.rollback();
            Notes.add(connection, "between");
            transaction.begin();
            Notes.add(connection, "early commit");
            transaction.commit();
            Notes.add(connection, "afterwards");
        }

        assertThat(Notes.count(orders, "early rollback")).isZero();
        assertThat(Notes.count(orders, "between")).isOne();
        assertThat(Notes.count(orders, "early commit")).isOne();
        assertThat(Notes.count(orders, "afterwards")).isOne();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void theApplicationCannotEndTheServersTransaction() throws Exception {
        transaction.begin();
        try (Connection connection = orders.getConnection()) {
            Notes.add(connection, "not mine to end");

            assertThatThrownBy(connection::commit).isInstanceOf(SQLException.class);
            assertThatThrownBy(connection::rollback).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> connection.setAutoCommit(true)).isInstanceOf(SQLException.class);
        }
        assertThat(Notes.count(orders, "not mine to end")).isOne();
        transaction.rollback();

        assertThat(Notes.count(orders, "not mine to end")).isZero();
    }

    @Test
    void aTransactionWhoseConnectionDiesDoesNotCommit() throws Exception {
        transaction.begin();
        Notes.add(orders, "lost");
        assertThatThrownBy(() -> Notes.query(orders, "SELECT pg_terminate_backend(pg_backend_pid())"))
                .isInstanceOf(SQLException.class);
        assertThatThrownBy(() -> Notes.add(orders, "lost")).isInstanceOf(SQLException.class);

        assertThatThrownBy(transaction::commit).isInstanceOf(RollbackException.class);
        assertThat(Notes.count(orders, "lost")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void afterATimeoutNothingIsStoredThroughAnyHandleOrStatement() throws Exception {
        transaction.setTransactionTimeout(2);
        transaction.begin();
        try (Connection connection = orders.getConnection();
                PreparedStatement earlier = connection.prepareStatement(Notes.INSERT)) {
            earlier.setString(1, "late");
            earlier.executeUpdate();
            eventually().until(() -> transaction.getStatus() == Status.STATUS_ROLLEDBACK);

            assertThatThrownBy(earlier::executeUpdate).isInstanceOf(SQLTransactionRollbackException.class);
            assertThatThrownBy(() -> Notes.add(connection, "late")).isInstanceOf(SQLTransactionRollbackException.class);
            assertThatThrownBy(orders::getConnection).isInstanceOf(SQLTransactionRollbackException.class);
        }
        transaction.rollback();

        assertThat(Notes.count(orders, "late")).isZero();
        assertThat(pool.count("InUse")).isZero();
    }

    @Test
    void writesThatRaceATimeoutAreNotStored() throws Exception {
        transaction.setTransactionTimeout(1);
        transaction.begin();
        assertThatThrownBy(() -> {
                    try (Connection connection = orders.getConnection()) {
                        while (transaction.getStatus() != Status.STATUS_ROLLEDBACK) {
                            Notes.add(connection, "racing");
                        }
                        Notes.add(connection, "racing");
                    }
                })
                .isInstanceOf(SQLException.class);
        transaction.rollback();

        assertThat(Notes.count(orders, "racing")).isZero();
        eventually().until(() -> pool.count("InUse") == 0);
    }
}
