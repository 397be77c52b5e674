package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.rar.xa.Side.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Branches that lose their connection, their managed connection or their database after they were prepared. */
class XaRecoveryTest extends TwoDatabases {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPreparedBranchWhoseConnectionIsKilledIsFinishedOverAnother(boolean commit) throws Exception {
        TRANSACTIONS.begin();
        left.add(1);
        right.add(1);

        if (commit) {
            commitAfter(left::killConnections);
        } else {
            assertThatThrownBy(() -> commitAfter(() -> {
                        left.killConnections();
                        throw new SQLException("no");
                    }))
                    .isInstanceOf(RollbackException.class);
        }

        assertThat(left.stored()).isEqualTo(right.stored()).hasSize(commit ? 1 : 0);
        assertThat(Narayana.logIsClear()).isTrue();
    }

    @Test
    void destroyingAManagedConnectionLeavesItsPreparedBranchToBeCommitted() throws Exception {
        TRANSACTIONS.begin();
        ManagedConnection managed = left.managed();
        TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
        insert((Connection) managed.getConnection(null, null), 1);
        right.add(1);

        commitAfter(managed::destroy);

        assertThat(left.stored()).containsExactly(1);
    }

    @Test
    void aDatabaseThatWasDownAtCommitIsRecoveredLaterThoughItsPoolIsSuspended() throws Exception {
        XAResource[] recovering = {
            left.managed().getXAResource(), right.managed().getXAResource()
        };
        TRANSACTIONS.begin();
        left.add(1);
        right.add(1);
        commitAfter(postgres::stop);
        try {
            Narayana.recover(recovering);
            assertThat(Narayana.logIsClear()).isFalse();
            operations(left.pool()).suspend();
        } finally {
            postgres.start();
        }
        assertThat(inDoubt()).isEqualTo(2);

        Narayana.recover(recovering);

        assertThat(left.stored()).isEqualTo(right.stored()).containsExactly(1);
        assertThat(Narayana.logIsClear()).isTrue();
    }

    @Test
    void recoveryWorksInAnExhaustedPoolAndAHundredScansLeakNothing() throws Exception {
        Xid xid = Narayana.newXid();
        ManagedConnection crashed = left.managed();
        crashed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        insert((Connection) crashed.getConnection(null, null), 1);
        crashed.getXAResource().prepare(xid);
        crashed.destroy();

        try (Connection first = (Connection) left.managed().getConnection(null, null);
                Connection second = (Connection) left.managed().getConnection(null, null)) {
            XAResource recovering = left.managed().getXAResource();
            for (int scan = 0; scan < 100; scan++) {
                assertThat(recovering.recover(XAResource.TMSTARTRSCAN))
                        .singleElement()
                        .matches(found -> BranchId.of(found).equals(BranchId.of(xid)));
                assertThat(recovering.recover(XAResource.TMENDRSCAN)).isEmpty();
            }
            recovering.commit(xid, false);

            assertThatThrownBy(() -> recovering.commit(xid, false))
                    .isInstanceOfSatisfying(
                            XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_NOTA));
            await().until(() -> postgres.sessions(left.database) == 2);
            assertThat(first.isValid(5) && second.isValid(5)).isTrue();
        }
        assertThat(left.stored()).containsExactly(1);
    }

    @Test
    void aConnectionLostDuringAOnePhaseCommitIsNotReportedAsEitherOutcome() throws Exception {
        Xid xid = Narayana.newXid();
        ManagedConnection managed = left.managed();
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            insert(connection, 1);
        }
        left.killConnections();

        assertThatThrownBy(() -> managed.getXAResource().commit(xid, true))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));
    }
}
