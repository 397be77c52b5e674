package io.bucketpool.rar;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEvent;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionMetaData;
import jakarta.resource.spi.security.PasswordCredential;
import jakarta.transaction.Status;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransactionRollbackException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.security.auth.Subject;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ManagedConnectionTest {
    private static final String INSERT = "INSERT INTO note VALUES (1)";

    private final FakeServer server = new FakeServer();
    private final BucketManagedConnectionFactory factory = server.factory("managed");
    private final List<Object> reportedClosed = new ArrayList<>();
    private final List<String> events = new ArrayList<>();
    private Connection witness;
    private BucketPool<?> pool;
    private ManagedConnection managed;
    private LocalTransaction transaction;

    @BeforeEach
    void start() throws Exception {
        witness = DriverManager.getConnection(factory.getUrl(), factory.getUser(), factory.getPassword());
        witness.createStatement().execute("CREATE TABLE note (id int)");
        factory.setCloseGraceMillis("0");
        server.start();
        managed = factory.createManagedConnection(null, null);
        managed.addConnectionEventListener((ConnectionEventListener) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {ConnectionEventListener.class}, (proxy, method, event) -> {
                    events.add(method.getName());
                    return method.getName().equals("connectionClosed")
                            && reportedClosed.add(((ConnectionEvent) event[0]).getConnectionHandle());
                }));
        transaction = managed.getLocalTransaction();
        pool = server.adapter.pools().find("managed").pool().pool();
    }

    @AfterEach
    void stop() throws SQLException {
        server.close();
        witness.close();
        assertThat(events).doesNotContain("connectionErrorOccurred");
    }

    @Test
    void aTransactionWithoutWorkLeasesNothing() throws Exception {
        transaction.begin();
        transaction.commit();

        assertThat(pool.statistics().borrows()).isZero();
    }

    @Test
    void oneLeaseServesEveryHandleAndEndsWithTheLast() throws Exception {
        Connection first = handle(managed);
        Connection second = handle(managed);
        first.close();
        first.close();
        assertThat(inUse()).isOne();
        second.close();

        assertThat(inUse()).isZero();
        assertThat(reportedClosed).containsExactly(first, second);
    }

    @Test
    void aTransactionHoldsTheLeaseAfterItsHandleCloses() throws Exception {
        transaction.begin();
        try (Connection connection = handle(managed)) {
            insert(connection);
        }
        assertThat(List.of(inUse(), stored())).containsExactly(1, 0);
        transaction.commit();

        assertThat(List.of(inUse(), stored())).containsExactly(0, 1);
    }

    @Test
    void aHandleTakenFirstJoinsAndAfterwardsHasItsAutoCommitBack() throws Exception {
        Connection connection = handle(managed);
        PreparedStatement statement = connection.prepareStatement(INSERT);
        transaction.begin();
        statement.execute();
        transaction.rollback();
        assertThat(stored()).isZero();
        statement.execute();
        assertThat(stored()).isOne();

        connection.setAutoCommit(false);
        transaction.begin();
        transaction.commit();
        assertThat(connection.getAutoCommit()).isFalse();
    }

    @Test
    void aKeptHandleDoesNotEscapeATransactionThatTheServerLeftItOutOf() throws Exception {
        transaction.begin();
        Connection connection = handle(managed);
        transaction.commit();
        server.status = Status.STATUS_ACTIVE;

        assertThatThrownBy(() -> insert(connection)).hasMessageContaining("has not enlisted it");
    }

    @Test
    void afterATimeoutHandlesRefuseWorkUntilTheThreadLeavesTheTransaction() throws Exception {
        transaction.begin();
        Connection connection = handle(managed);
        PreparedStatement statement = connection.prepareStatement(INSERT);
        statement.execute();
        timeOut();

        assertThatThrownBy(statement::execute).isInstanceOf(SQLTransactionRollbackException.class);
        assertThatThrownBy(() -> insert(connection)).isInstanceOf(SQLTransactionRollbackException.class);
        assertThatThrownBy(() -> handle(managed)).hasCauseInstanceOf(SQLTransactionRollbackException.class);
        assertThat(stored()).isZero();

        server.status = Status.STATUS_NO_TRANSACTION;
        statement.execute();
        assertThat(stored()).isOne();
    }

    @Test
    void aCallThatPassedItsCheckBeforeATimeoutStillMeetsTheFence() throws Exception {
        transaction.begin();
        Connection connection = handle(managed);
        PreparedStatement statement = connection.prepareStatement(INSERT);
        timeOut();

        // Closing skips the check and goes straight to the gate, as such a call would.
        statement.close();
        assertThat(statement.isClosed()).isFalse();
    }

    @Test
    void aTimeoutEndsARunningStatement() throws Exception {
        transaction.begin();
        Connection connection = handle(managed);
        insert(connection);
        String endless = "SELECT sum(rand()) FROM system_range(1, 1000000000000)";
        FutureTask<Boolean> query =
                inBackground(() -> connection.createStatement().execute(endless));
        await().until(() -> count("information_schema.sessions WHERE executing_statement LIKE 'SELECT sum%'") == 1);
        timeOut();

        assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class);
        connection.close();
        assertThat(List.of(inUse(), stored())).containsExactly(0, 0);
    }

    @Test
    void aManagedConnectionWhoseTransactionTimedOutWhileItWaitedServesNobodyElse() throws Exception {
        operations(pool).suspend();
        transaction.begin();
        FutureTask<Connection> waiter = inBackground(() -> handle(managed));
        await().until(() -> pool.snapshot().waiting() == 1);
        timeOut();
        assertThatThrownBy(managed::cleanup).hasMessageContaining("must be discarded");
        operations(pool).resume();

        assertThatThrownBy(waiter::get).hasRootCauseInstanceOf(SQLTransactionRollbackException.class);
        assertThat(inUse()).isZero();
    }

    @Test
    void cleanupRollsBackCutsOffHandlesAndFailsALaterCommit() throws Exception {
        transaction.begin();
        Connection connection = handle(managed);
        insert(connection);
        managed.cleanup();

        assertThatThrownBy(() -> insert(connection)).isInstanceOf(SQLException.class);
        assertThatThrownBy(transaction::commit).isInstanceOf(ResourceException.class);
        assertThat(List.of(inUse(), stored())).containsExactly(0, 0);

        Connection next = handle(managed);
        connection.close();
        assertThat(reportedClosed).isEmpty();
        assertThat(next.isValid(1)).isTrue();
    }

    @Test
    void aDestroyedManagedConnectionReturnsItsLeaseAndNeverTakesAnother() throws Exception {
        Connection connection = handle(managed);
        managed.destroy();

        assertThat(connection.isClosed()).isTrue();
        assertThatThrownBy(() -> handle(managed)).isInstanceOf(ResourceException.class);
        assertThat(inUse()).isZero();
    }

    @Test
    void anAbortedTransactionGetsNoSecondConnectionAndDoesNotCommit() throws Exception {
        transaction.begin();
        MovableHandle connection = (MovableHandle) handle(managed);
        insert(connection);
        operations(pool).abort(BorrowId.bare(connection.lease().connectionId()));
        connection.close();

        assertThatThrownBy(() -> insert(handle(managed))).isInstanceOf(SQLException.class);
        assertThatThrownBy(transaction::commit).isInstanceOf(ResourceException.class);
        assertThat(stored()).isZero();
    }

    @Test
    void anAssociatedHandleWorksInItsNewManagedConnectionsTransactionAndFreesItsOldLease() throws Exception {
        Connection connection = handle(factory.createManagedConnection(null, null));
        transaction.begin();
        managed.associateConnection(connection);
        assertThat(inUse()).isOne();
        insert(connection);
        assertThat(stored()).isZero();
        connection.close();
        transaction.commit();

        assertThat(reportedClosed).containsExactly(connection);
        assertThat(List.of(inUse(), stored())).containsExactly(0, 1);
    }

    @Test
    void aClosedHandleMovesWithoutALease() throws Exception {
        Connection connection = handle(managed);
        connection.close();

        factory.createManagedConnection(null, null).associateConnection(connection);

        assertThat(connection.isClosed()).isTrue();
        assertThat(inUse()).isZero();
    }

    @Test
    void anotherPoolsHandleCannotBeAssociated() throws Exception {
        try (Connection foreign = FakeServer.bind(server.factory("other")).getConnection()) {
            assertThatThrownBy(() -> managed.associateConnection(foreign)).isInstanceOf(ResourceException.class);
        }
        assertThat(inUse()).isZero();
    }

    @Test
    void theServerMaySupplyOnlyThePoolsOwnUser() throws Exception {
        assertThatThrownBy(() -> managed.getConnection(subject("admin"), null))
                .hasCauseInstanceOf(SQLInvalidAuthorizationSpecException.class);
        assertThat(inUse()).isZero();
        assertThat(managed.getConnection(subject("app"), null)).isInstanceOf(Connection.class);
    }

    @Test
    void theServerHearsOfEachTransactionThatTheApplicationRunsItselfAndOfNoOther() throws Exception {
        Connection connection = handle(managed);
        insert(connection);
        transaction.begin();
        insert(connection);
        transaction.commit();
        connection.setAutoCommit(false);
        connection.commit();
        assertThat(events).isEmpty();

        insert(connection);
        insert(connection);
        connection.commit();
        insert(connection);
        connection.rollback();
        insert(connection);
        connection.setAutoCommit(true);
        connection.setAutoCommit(false);
        insert(connection);
        connection.close();

        assertThat(String.join(" ", events).replace("localTransaction", ""))
                .isEqualTo(
                        "Started Committed Started Rolledback Started Committed Started Rolledback connectionClosed");
        assertThat(stored()).isEqualTo(5);
    }

    @Test
    void theApplicationsUnfinishedWorkNeitherJoinsTheServersTransactionNorIsLost() throws Exception {
        Connection connection = handle(managed);
        connection.setAutoCommit(false);
        insert(connection);

        assertThatThrownBy(transaction::begin).hasMessageContaining("call commit() or rollback() on it first");
        assertThatThrownBy(() -> factory.createManagedConnection(null, null).associateConnection(connection))
                .hasMessageContaining("call commit() or rollback() on it first");
        assertThat(stored()).isZero();

        connection.commit();
        transaction.begin();
        insert(connection);
        transaction.rollback();
        assertThat(stored()).isOne();
    }

    @Test
    void theMetadataDescribesTheDatabaseEvenWhileThePoolLendsNothing() throws Exception {
        handle(managed).close();
        operations(pool).suspend();

        ManagedConnectionMetaData metadata = managed.getMetaData();

        assertThat(metadata.getEISProductName()).isEqualTo("H2");
        assertThat(metadata.getEISProductVersion())
                .isEqualTo(witness.getMetaData().getDatabaseProductVersion());
        assertThat(metadata.getUserName()).isEqualToIgnoringCase("app");
        assertThat(pool.statistics().borrows()).isOne();
    }

    /** As a server's reaper does it: from another thread, with the status changed first. */
    private void timeOut() throws Exception {
        server.status = Status.STATUS_ROLLING_BACK;
        inBackground(() -> {
                    transaction.rollback();
                    return null;
                })
                .get();
        server.status = Status.STATUS_ROLLEDBACK;
    }

    private int inUse() {
        return pool.snapshot().inUse();
    }

    private int stored() throws SQLException {
        return count("note");
    }

    private int count(String rows) throws SQLException {
        try (ResultSet row = witness.createStatement().executeQuery("SELECT count(*) FROM " + rows)) {
            row.next();
            return row.getInt(1);
        }
    }

    private static Connection handle(ManagedConnection managed) throws ResourceException {
        return (Connection) managed.getConnection(null, null);
    }

    private static void insert(Connection connection) throws SQLException {
        connection.createStatement().execute(INSERT);
    }

    private static Subject subject(String user) {
        Subject subject = new Subject();
        subject.getPrivateCredentials().add(new PasswordCredential(user, "marker-secret".toCharArray()));
        return subject;
    }

    private static <T> FutureTask<T> inBackground(Callable<T> work) {
        FutureTask<T> task = new FutureTask<>(work);
        new Thread(task).start();
        return task;
    }
}
