package io.bucketpool.jdbc.handles;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** An operator's cancel or abort hits the borrow that it names, or nothing. */
@Timeout(120)
class OneBorrowTest {
    @AutoClose
    private static Postgres postgres;

    @AutoClose
    private final Pools pools = new Pools();

    private final Logger log = Logger.getLogger("io.bucketpool");
    private final Level usualLevel = log.getLevel();

    @BeforeAll
    static void launch() throws SQLException {
        postgres = Postgres.launch();
        postgres.createDatabase("borrows");
    }

    @AfterEach
    void restoreTheLog() {
        log.setLevel(usualLevel);
    }

    @Test
    void theNameOfABorrowThatHasEndedTouchesNobodyAndABareIdMeansTheConnection() throws Exception {
        JdbcPool pool = start();
        String ended;
        try (Connection first = pool.getConnection()) {
            ended = Pools.holder(pool).borrowId();
            assertThat(ended).isEqualTo(Pools.id(first) + ".1");
        }
        try (Connection next = pool.getConnection()) {
            Future<?> query = Pools.inBackground(() -> next.createStatement().execute("SELECT pg_sleep(100)"));
            await().until(() -> Pools.holder(pool).sql().contains("pg_sleep") && isSleeping());

            assertThatIllegalArgumentException()
                    .isThrownBy(() -> operations(pool.pool()).cancel(BorrowId.parse(ended)))
                    .withMessage("Nothing was cancelled: connection 1.1 is no longer held");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> operations(pool.pool()).abort(BorrowId.parse(ended)))
                    .withMessage("Nothing was aborted: connection 1.1 is no longer held");
            assertThat(isSleeping()).isTrue();

            operations(pool.pool()).cancel(BorrowId.parse("1"));
            assertThatThrownBy(query::get).hasCauseInstanceOf(SQLException.class);
            operations(pool.pool()).abort(BorrowId.parse("1.2"));
            assertThat(next.isClosed()).isTrue();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1.", ".1", "1.0", "1.01", "1.1.1", "1,1", "-1", "1.99999999999999999999"})
    void whatIsNoIdIsRefused(String id) throws Exception {
        JdbcPool pool = start();
        try (Connection held = pool.getConnection()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> operations(pool.pool()).abort(BorrowId.parse(id)))
                    .withMessageContaining("such as 17.4032");
            assertThat(held.isClosed()).isFalse();
        }
    }

    /** The queries are so short that the one which was seen has often ended by the time that the operator acts. */
    @ParameterizedTest
    @ValueSource(strings = {"cancel", "abort"})
    void inATightRaceOnlyBorrowsThatWereNamedFail(String verb) throws Exception {
        log.setLevel(Level.OFF);
        JdbcPool pool = start();
        Consumer<BorrowId> end =
                verb.equals("cancel") ? operations(pool.pool())::cancel : operations(pool.pool())::abort;
        Set<String> named = ConcurrentHashMap.newKeySet();
        Set<String> failed = ConcurrentHashMap.newKeySet();
        AtomicBoolean over = new AtomicBoolean();
        Future<?> borrower = Pools.inBackground(() -> {
            while (!over.get()) {
                Connection connection = pool.getConnection();
                String id = ((Handle) connection).lease().borrowId();
                // On a busy machine hardly any blow lands within a millisecond, so the queries then grow until some do.
                int millis = failed.size() < 5 ? 1 + Math.max(0, named.size() - 200) / 2 : 1;
                try (connection) {
                    execute(connection, "SELECT pg_sleep(" + millis + " / 1000.0)");
                } catch (SQLException ended) {
                    failed.add(id);
                }
            }
            return null;
        });
        int tooLate = 0;
        while ((named.size() < 200 || tooLate < 20 || failed.size() < 5)
                && !borrower.isDone()
                && !Thread.currentThread().isInterrupted()) {
            String id = running(pool);
            if (!id.isEmpty() && named.add(id)) {
                LockSupport.parkNanos(named.size() % 10 * 300_000L);
                try {
                    end.accept(BorrowId.parse(id));
                } catch (IllegalArgumentException | IllegalStateException ended) {
                    tooLate++;
                }
            }
        }
        over.set(true);
        borrower.get();

        assertThat(failed).isSubsetOf(named);
    }

    private static String running(JdbcPool pool) {
        SlotSnapshot slot = pool.pool().snapshot().buckets().get(0).slots().get(0);
        // Every other borrow is left alone, so that a blow which lands one too late is seen.
        return slot.activity() == SlotSnapshot.Activity.RUNNING && slot.uses() % 2 == 1 ? slot.borrowId() : "";
    }

    private static boolean isSleeping() throws SQLException {
        try (Connection admin = postgres.admin()) {
            return admin.createStatement()
                    .executeQuery("SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
                    .next();
        }
    }

    private JdbcPool start() {
        return pools.startAsShipped(
                postgres.url("borrows"), "user", postgres.user(), "password", postgres.password(), "maxPoolSize", "1");
    }
}
