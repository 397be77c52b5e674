package io.bucketpool.rar.xa;

import static io.bucketpool.rar.xa.MisbehavingXaDataSource.REPLACED;
import static io.bucketpool.rar.xa.Side.execute;
import static io.bucketpool.rar.xa.Side.insert;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XAER_RMFAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.function.Step;
import io.bucketpool.testing.Relay;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the transaction manager is told of a branch, where the driver's own answer would mislead it. */
class XaOutcomeTest extends RealDatabases {
    private final Xid xid = Narayana.newXid();

    @Test
    void aReadOnlyPoolRefusesAWriteInABranch() throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setReadOnly("true");
        TRANSACTIONS.begin();

        assertThatThrownBy(() -> side.add(1)).hasMessageContaining("read-only");

        TRANSACTIONS.rollback();
    }

    /** The driver accepts a write on a connection that only its borrower made read-only, and still votes read-only. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWriteIsCommittedWhicheverWayItsBorrowerSwitchedReadOnly(boolean readOnly) throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setReadOnly(String.valueOf(!readOnly));
        ManagedConnection managed = side.managed();
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            connection.setReadOnly(readOnly);
            TRANSACTIONS.begin();
            TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
            execute(connection, "DO 'BEGIN INSERT INTO item VALUES (1); END'");
        }

        commitAfter(() -> {});

        assertThat(side.stored()).containsExactly(1);
    }

    @ParameterizedTest
    @EnumSource
    void aReadOnlyBranchLeavesNothingPrepared(Vendor vendor) throws Exception {
        Side side = side(vendor);
        ManagedConnection managed = side.managed();
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            connection.setReadOnly(true);
            TRANSACTIONS.begin();
            TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
            execute(connection, "SELECT * FROM item");
        }

        commitAfter(() -> {});

        assertThat(side.prepared()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"MARIADB, true", "MARIADB, false", "CONNECTOR_J, true", "CONNECTOR_J, false"})
    void aBranchThatItsOldSessionStillHoldsIsToBeRetried(Vendor vendor, boolean commit) throws Exception {
        Side side = side(vendor);
        try (Relay network = Relay.to(side.server.port())) {
            side.factory.setUrl(vendor.url(side.server, network.port(), side.database));
            side.factory.setConnectionLimit("0");
            XAResource own = prepare(side, "INSERT INTO item VALUES (1)");
            XAResource recovering = side.managed().getXAResource();

            assertFails(() -> finish(recovering, commit), XAER_RMFAIL);
            network.cutOffClients();
            assertFails(() -> finish(own, commit), XAER_RMFAIL);
            assertThat(side.prepared()).hasSize(1);

            network.reset();
            finish(own, commit);
            assertThat(side.stored()).hasSize(commit ? 1 : 0);
            assertFails(() -> finish(recovering, commit), XAER_NOTA);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBranchThatOnlyReadAndLostItsSessionRaisesNoAlarm(Vendor vendor) throws Exception {
        Side reader = side(vendor);
        Side writer = side(Vendor.POSTGRESQL);
        TRANSACTIONS.begin();
        try (Connection connection = reader.enlist()) {
            execute(connection, "SELECT * FROM item");
        }
        writer.add(1);

        commitAfter(reader::killConnections);

        assertThat(writer.stored()).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, false",
        "POSTGRESQL, true",
        "MARIADB, true",
        "CONNECTOR_J, true",
        "MYSQL, false",
        "MYSQL, true"
    })
    void aWriteThatWasRolledBackByHandIsNotReportedAsCommitted(Vendor vendor, boolean sessionLost) throws Exception {
        Side side = side(vendor);
        XAResource branch = prepare(side, "INSERT INTO item VALUES (1)");
        if (sessionLost) {
            side.killConnections();
        }
        // No operator is quicker than this.
        Thread.sleep(100);
        side.run((vendor == Vendor.POSTGRESQL ? "ROLLBACK PREPARED " : "XA ROLLBACK ")
                + side.prepared().get(0));

        assertFails(() -> branch.commit(xid, false), XAER_NOTA);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeferredTriggersRefusalIsARollback(boolean twoPhases) throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.run("""
                CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$;
                CREATE CONSTRAINT TRIGGER veto AFTER INSERT ON item INITIALLY DEFERRED
                  FOR EACH ROW EXECUTE FUNCTION veto()
                """);
        XAResource branch = start(side, "INSERT INTO item VALUES (1)");

        assertFails(twoPhases ? () -> branch.prepare(xid) : () -> branch.commit(xid, true), XAException.XA_RBROLLBACK);
        assertThat(side.stored()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "CONNECTOR_J", "MYSQL"})
    void aOnePhaseCommitThatWasNeverSentIsARollback(Vendor vendor) throws Exception {
        Side side = side(vendor);
        TRANSACTIONS.begin();
        side.add(1);
        side.killConnections();

        assertThatThrownBy(TRANSACTIONS::commit).isInstanceOf(RollbackException.class);
        assertThat(side.stored()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aBranchDoesNotStartInATransactionThatSqlBegan(Vendor vendor) throws Exception {
        Side side = side(vendor);
        ManagedConnection managed = side.managed();
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            XAResource resource = managed.getXAResource();
            execute(connection, "BEGIN");
            insert(connection, 1);

            assertFails(() -> resource.start(xid, XAResource.TMNOFLAGS), XAException.XAER_OUTSIDE);
        }
        assertThat(side.stored()).isEmpty();
    }

    @Test
    void aCommitThatIsAnsweredWithARollbackIsAnAlarm() throws Exception {
        Side side = misbehaving();
        XAResource branch = prepare(side, "INSERT INTO item VALUES (1)");
        REPLACED.put("commit", real -> {
            side.run("ROLLBACK PREPARED " + side.prepared().get(0));
            throw new XAException(XAException.XA_RBTIMEOUT);
        });

        assertFails(() -> branch.commit(xid, false), XAException.XA_HEURRB);
    }

    @Test
    void aTrueReadOnlyVoteCommitsWhereBranchesMayNotBeListed() throws Exception {
        Side side = misbehaving();
        XAResource branch = start(side, "SELECT 1");
        REPLACED.put("prepare", real -> {
            real.call();
            side.run("ROLLBACK PREPARED " + side.prepared().get(0));
            return XAResource.XA_RDONLY;
        });
        REPLACED.put("recover", real -> {
            throw new XAException(XAException.XAER_RMERR);
        });

        branch.prepare(xid);

        assertThatCode(() -> branch.commit(xid, false)).doesNotThrowAnyException();
    }

    @Test
    void anErrorInARollbackDoesNotCommitTheWork() throws Exception {
        Side side = misbehaving();
        ManagedConnection managed = side.managed();
        managed.getLocalTransaction().begin();
        try (Connection kept = (Connection) managed.getConnection(null, null)) {
            insert(kept, 1);
            REPLACED.put("rollback", real -> {
                REPLACED.clear();
                throw new OutOfMemoryError("simulated");
            });

            assertThatThrownBy(managed.getLocalTransaction()::rollback).isInstanceOf(OutOfMemoryError.class);
        }
        assertThat(side.stored()).isEmpty();
    }

    @Test
    void aLateRollbackOfAFinishedTransactionLeavesTheNextBorrowerAlone() throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setConnectionLimit("2");
        ManagedConnection first = side.managed();
        first.getLocalTransaction().begin();
        insert((Connection) first.getConnection(null, null), 1);
        first.cleanup();
        XAResource next = start(side, "INSERT INTO item VALUES (2)");

        first.getLocalTransaction().rollback();
        next.commit(xid, true);

        assertThat(side.stored()).containsExactly(2);
    }

    @Test
    void aPrepareThatIsStillRunningIsNotReportedAsRolledBack() throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setUrl(side.factory.getUrl() + "?socketTimeout=2");
        XAResource branch;
        try (Connection rival = side.connect()) {
            rival.setAutoCommit(false);
            insert(rival, 1);
            branch = start(side, "INSERT INTO item VALUES (1)");
            assertFails(() -> branch.prepare(xid), XAER_RMFAIL);

            assertFails(() -> branch.rollback(xid), XAER_RMFAIL);
        }
        await().until(() -> side.prepared().size() == 1);
        branch.rollback(xid);
    }

    @Test
    void theTransactionsTimeoutReachesTheDriverBeforeTheBranchStarts() throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setXaDataSourceClass(MisbehavingXaDataSource.class.getName());
        MisbehavingXaDataSource.CALLS.clear();
        TRANSACTIONS.setTransactionTimeout(77);
        TRANSACTIONS.begin();
        side.add(1);
        TRANSACTIONS.commit();

        assertThat(String.join(" ", MisbehavingXaDataSource.CALLS))
                .containsSubsequence("setTransactionTimeout[77]", "start[");
    }

    @AfterEach
    void restoreTheDriver() {
        REPLACED.clear();
    }

    private Side misbehaving() throws SQLException {
        Side side = side(Vendor.POSTGRESQL);
        side.factory.setXaDataSourceClass(MisbehavingXaDataSource.class.getName());
        return side;
    }

    private XAResource start(Side side, String sql) throws Exception {
        ManagedConnection managed = side.managed();
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            execute(connection, sql);
        }
        return managed.getXAResource();
    }

    private XAResource prepare(Side side, String sql) throws Exception {
        XAResource branch = start(side, sql);
        assertThat(branch.prepare(xid)).isEqualTo(XAResource.XA_OK);
        return branch;
    }

    private void finish(XAResource resource, boolean commit) throws XAException {
        if (commit) {
            resource.commit(xid, false);
        } else {
            resource.rollback(xid);
        }
    }

    private static void assertFails(Step<XAException> step, int code) {
        assertThatThrownBy(step::run)
                .isInstanceOfSatisfying(
                        XAException.class,
                        e -> assertThat(e.errorCode).as("%s", e).isEqualTo(code));
    }
}
