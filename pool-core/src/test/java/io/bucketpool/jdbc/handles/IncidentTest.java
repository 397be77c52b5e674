package io.bucketpool.jdbc.handles;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.bucketpool.PoolEvent;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.TestLease;
import java.sql.Connection;
import java.sql.ResultSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What operators are told of leaks and slow statements. */
@Timeout(60)
class IncidentTest {
    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private final FakeDriver driver = new FakeDriver();

    @AutoClose("countDown")
    private final CountDownLatch finish = new CountDownLatch(1);

    @Test
    void aTimeoutsLogEntryGroupsTheHoldersBySqlAndItsErrorHasNone() throws Exception {
        JdbcPool pool =
                pools.startAsShipped(driver.url, "bucketSize", "4", "bucketCount", "1", "closeGraceMillis", "0");
        for (int i = 0; i < 3; i++) {
            runSlowly(pool.getConnection(), "SELECT * FROM report WHERE year = " + i);
        }
        Connection leak = pool.getConnection();
        leak.setAutoCommit(false);
        execute(leak, "UPDATE card SET number = '4111'");
        pool.pool().configure(Map.of("borrowTimeoutMillis", "1"));

        assertThatThrownBy(pool::getConnection).hasMessageNotContaining("report");

        assertThat(events(pool, PoolEvent.Kind.EXHAUSTED))
                .singleElement()
                .asString()
                .containsPattern(
                        "3 of 4 are running this, the longest for \\d+ m?s: SELECT \\* FROM report WHERE year = \\?")
                .containsPattern(
                        "1 of 4 is idle in a transaction after this, for \\d+ m?s: UPDATE card SET number = \\?$");
    }

    @Test
    void onlyAnIdleUnshieldedConnectionIsReportedAndAbortedAsALeak() throws Exception {
        JdbcPool pool = pools.startAsShipped(driver.url, "sweepIntervalMillis", "10", "closeGraceMillis", "0");
        Connection slow = pool.getConnection();
        runSlowly(slow, "SELECT slow");
        TestLease prepared = TestLease.on(pool);
        prepared.shield();
        Connection copying = pool.getConnection();
        driver.on("Connection.unwrap", arguments -> "the driver's own");
        copying.unwrap(String.class);
        Connection leak = pool.getConnection();
        execute(leak, "SELECT forgotten");

        pool.pool().configure(Map.of("leakThresholdMillis", "50", "leakAbortMillis", "300"));

        await().until(leak::isClosed);
        assertThat(slow.isClosed() || copying.isClosed()).isFalse();
        assertThat(prepared.isOpen()).isTrue();
        assertThat(events(pool, PoolEvent.Kind.LEAK))
                .noneMatch(message -> message.contains("slow"))
                .anyMatch(message -> message.matches(".* was aborted as a leak: .* is idle after: SELECT forgotten"));
        assertThatThrownBy(leak::commit).hasMessageContaining("leakAbortMillis");
    }

    @Test
    void readingRowsCountsAsWork() throws Exception {
        JdbcPool pool = pools.start(driver.url);
        try (Connection reader = pool.getConnection()) {
            ResultSet rows = reader.createStatement().executeQuery("SELECT many");
            await().until(() -> Pools.holder(pool).activityMillis() > 200);

            rows.next();

            SlotSnapshot holder = Pools.holder(pool);
            assertThat(holder.heldMillis() - holder.activityMillis()).isGreaterThan(100);
        }
    }

    @Test
    void slowStatementsAreLoggedAndTheWorstAreListed() throws Exception {
        JdbcPool pool = pools.start(driver.url);
        driver.on("Statement.execute", arguments -> {
            Thread.sleep(2);
            return true;
        });
        try (Connection handle = pool.getConnection();
                LogCapture log = new LogCapture()) {
            execute(handle, "SELECT unseen");
            pool.pool().configure(Map.of("slowQueryMillis", "1"));
            execute(handle, "SELECT 'Ann'");
            execute(handle, "SELECT 'Bob'");

            assertThat(log.warnings())
                    .hasSize(2)
                    .allMatch(line -> line.matches(".*A statement took [\\d.]+ m?s on thread .*: SELECT \\?"));
            assertThat(Internals.engine(pool.pool()).slowQueries())
                    .extracting(SlowQuery::sql, SlowQuery::count)
                    .containsExactly(tuple("SELECT ?", 2L));

            for (int i = 0; i < 30; i++) {
                execute(handle, "SELECT c" + i);
            }
            assertThat(Internals.engine(pool.pool()).slowQueries())
                    .hasSize(20)
                    .extracting(SlowQuery::longestMillis)
                    .isSortedAccordingTo(Comparator.reverseOrder());
        }
    }

    @Test
    void aCancelThatTheDriverIgnoresIsNotReportedAsDone() throws Exception {
        JdbcPool pool = pools.start(driver.url);
        Connection handle = pool.getConnection();
        runSlowly(handle, "SELECT slow");

        assertThatThrownBy(() -> operations(pool.pool()).cancel(BorrowId.bare(Pools.id(handle))))
                .hasMessageContaining("has not ended");
    }

    @Test
    void aCancelThatIsLateCannotReachTheNextBorrower() throws Exception {
        JdbcPool pool = pools.start(driver.url);
        Connection handle = pool.getConnection();
        long id = Pools.id(handle);
        Future<?> slow = runSlowly(handle, "SELECT slow");
        CountDownLatch arrives = new CountDownLatch(1);
        driver.on("PreparedStatement.cancel", arguments -> arrives.await(1, TimeUnit.MINUTES));
        Future<?> cancel = Pools.inBackground(
                Executors.callable(() -> operations(pool.pool()).cancel(BorrowId.bare(id))));
        await().until(() -> driver.calls.contains("PreparedStatement.cancel"));

        finish.countDown();
        slow.get();
        handle.close();

        assertThat(driver.calls).doesNotContain("Connection.endRequest");
        arrives.countDown();
        cancel.get();
        assertThat(Pools.nextId(pool)).isEqualTo(id);
    }

    private Future<?> runSlowly(Connection handle, String sql) throws InterruptedException {
        CountDownLatch entered = new CountDownLatch(1);
        driver.on("PreparedStatement.execute", arguments -> {
            entered.countDown();
            return finish.await(1, TimeUnit.MINUTES);
        });
        Future<?> running =
                Pools.inBackground(() -> handle.prepareStatement(sql).execute());
        entered.await();
        return running;
    }

    private static List<String> events(JdbcPool pool, PoolEvent.Kind kind) {
        return pool.pool().recentEvents().stream()
                .filter(event -> event.kind() == kind)
                .map(PoolEvent::message)
                .toList();
    }
}
