package io.bucketpool.jdbc.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.io.IOException;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLNonTransientConnectionException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.ShardingKey;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Timeout(60)
class GuardedLeaseTest {
    private final FakeDriver driver = new FakeDriver();
    private final Pools pools = new Pools();
    private final CountDownLatch entered = new CountDownLatch(1);
    private final CountDownLatch finish = new CountDownLatch(1);

    @AfterEach
    void closeAll() throws SQLException {
        finish.countDown();
        pools.close();
        driver.close();
    }

    @Test
    void aBorrowThatDoesNothingMakesNoDriverCall() throws SQLException {
        JdbcPool pool = pools.start(driver.url);
        pool.getConnection().close();
        driver.calls.clear();
        pool.getConnection().close();
        assertThat(driver.calls).isEmpty();
    }

    @Test
    void aRequestBeginsAtFirstUseAndEndsAfterTheRollback() throws SQLException {
        try (Connection handle = pools.start(driver.url).getConnection()) {
            driver.calls.clear();
            handle.setAutoCommit(false);
            handle.createStatement();
        }
        assertThat(driver.calls)
                .startsWith("Connection.beginRequest")
                .containsOnlyOnce("Connection.beginRequest")
                .containsSubsequence(
                        "Statement.close",
                        "Connection.rollback",
                        "Connection.setAutoCommit",
                        "Connection.clearWarnings")
                .endsWith("Connection.endRequest");
    }

    @Test
    void closeDoesNotWaitAndTheConnectionIsReturnedAfterTheLastCall() throws Exception {
        JdbcPool pool = pools.start(driver.url);
        Connection handle = pool.getConnection();
        Future<Boolean> call = blockInDriver(handle);

        handle.close();
        handle.close();
        assertThat(handle.isClosed()).isTrue();
        assertThatThrownBy(handle::commit).hasMessage("The connection is closed");
        assertThat(pool.pool().snapshot().inUse()).isOne();

        finish.countDown();
        call.get();
        await().until(() -> pool.pool().snapshot().inUse() == 0);
        assertThat(driver.calls).containsOnlyOnce("Connection.endRequest");
    }

    @Test
    void callsRacingCloseNeverOverlapTheReset() throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger overlaps = new AtomicInteger();
        AtomicInteger resets = new AtomicInteger();
        driver.on("Connection.commit", arguments -> {
            inside.incrementAndGet();
            Thread.yield();
            return inside.decrementAndGet();
        });
        driver.on("Connection.clearWarnings", arguments -> overlaps.addAndGet(inside.get()));
        driver.on("Connection.endRequest", arguments -> resets.incrementAndGet());
        JdbcPool pool = pools.start(driver.url);
        int rounds = 300;
        for (int round = 0; round < rounds; round++) {
            driver.calls.clear();
            Connection handle = pool.getConnection();
            handle.commit();
            CyclicBarrier start = new CyclicBarrier(3);
            Callable<Throwable> racer = () -> {
                start.await();
                Throwable thrown = catchThrowable(handle::commit);
                handle.close();
                return thrown;
            };
            List<Future<Throwable>> others = List.of(Pools.inBackground(racer), Pools.inBackground(racer));
            racer.call();
            for (Future<Throwable> other : others) {
                other.get();
            }
        }
        await().until(() -> pool.pool().snapshot().inUse() == 0);
        assertThat(overlaps).hasValue(0);
        assertThat(resets).hasValue(rounds);
    }

    static Stream<SQLException> fatalErrors() {
        SQLException batch = new BatchUpdateException();
        batch.setNextException(new SQLException("", "57P01"));
        return Stream.of(
                new SQLException("", "08006"),
                new SQLRecoverableException(),
                new SQLNonTransientConnectionException(),
                new SQLException(new IOException(new SQLException("", "08S01"))),
                batch);
    }

    @ParameterizedTest
    @MethodSource("fatalErrors")
    void aFatalErrorClosesTheConnectionAfterARollback(SQLException error) throws SQLException {
        assertThat(survives(error)).isFalse();
        assertThat(driver.calls).containsSubsequence("Connection.commit", "Connection.rollback", "Connection.close");
    }

    @Test
    void aTimeoutOrACircularChainOfErrorsIsNotFatal() throws SQLException {
        SQLException circular = new SQLException("first");
        circular.initCause(new SQLException("second", circular));
        assertThat(survives(circular)).isTrue();
        assertThat(survives(new SQLTimeoutException("", "HYT00"))).isTrue();
    }

    @Test
    void aChangeThatCannotBeUndoneRetiresTheConnection() throws SQLException {
        AtomicReference<Object> catalog = new AtomicReference<>();
        driver.fail("Connection.getSchema", new SQLFeatureNotSupportedException());
        driver.on("Connection.getCatalog", arguments -> catalog.get());
        driver.on(
                "Connection.setCatalog",
                arguments -> arguments[0] != null && catalog.compareAndSet(null, arguments[0]));
        JdbcPool pool = pools.start(driver.url);
        for (ThrowingConsumer<Connection> change : List.<ThrowingConsumer<Connection>>of(
                handle -> handle.setSchema("unreadable"),
                handle -> handle.setCatalog("for good"),
                handle -> handle.setShardingKey(driver.make(ShardingKey.class)))) {
            long id;
            try (Connection handle = pool.getConnection()) {
                id = Pools.id(handle);
                change.accept(handle);
            }
            assertThat(Pools.nextId(pool)).isNotEqualTo(id);
        }
    }

    @Test
    void aRollbackThatThrowsAnErrorCostsNoSlotAndCommitsNothing() throws SQLException {
        JdbcPool pool = pools.start(driver.url);
        List<Object> switched = new CopyOnWriteArrayList<>();
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            handle.setAutoCommit(false);
            driver.fail("Connection.rollback", new StackOverflowError());
            driver.on("Connection.setAutoCommit", arguments -> switched.add(arguments[0]));
        }
        assertThat(Pools.nextId(pool)).isNotEqualTo(id);
        assertThat(switched).isEmpty();
        assertThat(driver.calls).contains("Connection.close");
    }

    @Test
    void abortClosesTheHandleAndAbortsTheDriversConnection() throws SQLException {
        Connection handle = pools.start(driver.url).getConnection();
        assertThatThrownBy(() -> handle.abort(null)).isInstanceOf(SQLException.class);
        handle.abort(Runnable::run);
        assertThat(handle.isClosed()).isTrue();
        await().untilAsserted(
                        () -> assertThat(driver.calls).containsSubsequence("Connection.abort", "Connection.close"));
    }

    @Test
    void aSharedHandleClosesAloneWithItsOwnStatements() throws SQLException {
        try (TestLease lease = TestLease.on(pools.start(driver.url))) {
            MovableHandle first = lease.newHandle();
            Statement firsts = first.createStatement();
            Statement seconds = lease.newHandle().prepareStatement("");
            first.close();
            first.close();
            assertThat(lease.closedHandles).containsExactly(first);
            assertThat(driver.calls).containsOnlyOnce("Statement.close").doesNotContain("PreparedStatement.close");
            assertThatThrownBy(firsts::getMaxRows).hasMessage("The connection is closed");
            assertThat(seconds.getMaxRows()).isZero();
            assertThatThrownBy(() -> first.moveTo(lease)).hasMessage("The connection is closed");
        }
    }

    @Test
    void anEnlistedHandleRefusesToEndTheTransaction() throws SQLException {
        try (TestLease lease = TestLease.on(pools.start(driver.url))) {
            Connection handle = lease.newHandle();
            lease.setEnlisted(true);
            handle.setAutoCommit(false);
            driver.calls.clear();
            assertThatThrownBy(handle::commit).hasMessageContaining("enlisted");
            assertThatThrownBy(handle::rollback).hasMessageContaining("enlisted");
            assertThatThrownBy(() -> handle.setAutoCommit(true)).hasMessageContaining("enlisted");
            assertThat(driver.calls).containsOnly("Connection.isClosed");
            driver.calls.clear();
            lease.setEnlisted(false);
            handle.commit();
            assertThat(driver.calls).containsExactly("Connection.commit");
        }
    }

    @Test
    void theHookMayRefuseACallButNeverACloseOrACancel() throws SQLException {
        try (TestLease lease = TestLease.on(pools.start(driver.url))) {
            Statement statement = lease.newHandle().createStatement();
            lease.hook = () -> {
                throw new SQLException("Not now");
            };
            driver.calls.clear();
            assertThatThrownBy(() -> statement.execute("")).hasMessage("Not now");
            statement.cancel();
            statement.close();
            assertThat(driver.calls).containsExactly("Statement.cancel", "Statement.close");
        }
    }

    @Test
    void anAdoptedHandleWorksOnItsNewSessionAndItsOldStatementsDoNot() throws SQLException {
        JdbcPool pool = pools.start(driver.url, "connectionLimit", "2");
        TestLease old = TestLease.on(pool);
        try (TestLease next = TestLease.on(pool)) {
            MovableHandle handle = old.newHandle();
            Statement before = handle.createStatement();
            old.hook = () -> handle.moveTo(next);
            old.close();

            handle.commit();

            assertThat(handle.lease()).isSameAs(next);
            assertThatThrownBy(() -> before.execute("")).hasMessage("The connection is closed");
            handle.close();
            assertThat(next.closedHandles).containsExactly(handle);
            assertThat(old.closedHandles).isEmpty();
        }
    }

    @Test
    void aFenceGivesUpOnAStuckCallAndTheConnectionStillComesBack() throws Exception {
        TestLease lease = TestLease.on(pools.start(driver.url));
        Future<Boolean> call = blockInDriver(lease.newHandle());
        assertThat(lease.fence("Timed out", Duration.ofMillis(50))).isFalse();
        await().untilAsserted(() -> assertThat(driver.calls).contains("Statement.cancel"));

        lease.close();
        assertThat(lease.fence("Timed out", Duration.ZERO)).isFalse();
        finish.countDown();
        call.get();

        assertThat(lease.fence("Timed out", Duration.ZERO)).isTrue();
        await().untilAsserted(() -> assertThat(driver.calls).containsOnlyOnce("Connection.endRequest"));
    }

    @Test
    void aCancelThatHangsHoldsUpNeitherAFenceNorAnAbort() throws Exception {
        driver.on("Statement.cancel", arguments -> finish.await(1, TimeUnit.HOURS));
        TestLease lease = TestLease.on(pools.start(driver.url));
        blockInDriver(lease.newHandle());

        assertThat(lease.fence("Timed out", Duration.ofMillis(50))).isFalse();
        lease.abort();

        await().untilAsserted(() -> assertThat(driver.calls).contains("Connection.abort"));
    }

    @Test
    void anErrorAfterWhichTheDriverHasClosedTheConnectionIsFatalWhateverItsState() throws SQLException {
        driver.on("Connection.isClosed", arguments -> true);
        assertThat(survives(new SQLException("", "40001"))).isFalse();
    }

    private Future<Boolean> blockInDriver(Connection handle) throws Exception {
        driver.on("Statement.execute", arguments -> {
            entered.countDown();
            finish.await();
            return true;
        });
        Future<Boolean> call = Pools.inBackground(() -> handle.createStatement().execute(""));
        entered.await();
        return call;
    }

    private boolean survives(SQLException error) throws SQLException {
        JdbcPool pool = pools.start(driver.url);
        driver.fail("Connection.commit", error);
        long id;
        try (Connection handle = pool.getConnection()) {
            id = Pools.id(handle);
            handle.setAutoCommit(false);
            assertThat(catchThrowable(handle::commit)).isSameAs(error);
        }
        return Pools.nextId(pool) == id;
    }
}
