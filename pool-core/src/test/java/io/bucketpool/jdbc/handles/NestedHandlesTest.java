package io.bucketpool.jdbc.handles;

import static io.bucketpool.testing.jdbc.Pools.inBackground;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Nested borrows and refusals, with real threads and real handles. */
@Timeout(60)
class NestedHandlesTest {
    private static final String URL = "jdbc:h2:mem:";

    @AutoClose
    private final Pools pools = new Pools();

    @Test
    void threadsThatHoldEveryConnectionAllGetASecond() throws Exception {
        JdbcPool pool = pools.startAsShipped(URL, "maxPoolSize", "4");

        assertThat(nestTogether(pool, 4)).containsOnly("served");
        assertThat(pool.pool().snapshot().callers().callers()).anyMatch(CallerSnapshot::nests);
        await().until(() -> pool.pool().snapshot().open() == 4);
    }

    @Test
    void underAHardLimitOneOfThemIsToldWhyItFailed() throws Exception {
        JdbcPool pool = pools.startAsShipped(URL, "maxPoolSize", "4", "connectionLimit", "4");

        assertThat(nestTogether(pool, 4))
                .filteredOn(outcome -> !outcome.equals("served"))
                .singleElement()
                .asString()
                .contains("it is a deadlock", "connectionLimit allows no more");
    }

    @Test
    void aConnectionIsItsUsersAndNotItsBorrowers() throws Exception {
        JdbcPool pool = pools.startAsShipped(URL);

        try (Connection handedOver = pool.getConnection()) {
            inBackground(handedOver::createStatement).get();
            pool.getConnection().close();
            assertThat(pool.pool().snapshot().callers().callers()).noneMatch(CallerSnapshot::nests);

            execute(handedOver, "SELECT 1");
            pool.getConnection().close();
            assertThat(pool.pool().snapshot().callers().callers()).anyMatch(CallerSnapshot::nests);
        }
    }

    @Test
    void aRefusalIsTransientSaysWhyAndIsCounted() throws Exception {
        JdbcPool pool = pools.startAsShipped(URL, "maxPoolSize", "1", "maxWaiters", "1");
        Connection held = inBackground(pool::getConnection).get();
        Future<Connection> waiter = inBackground(pool::getConnection);
        await().until(() -> pool.pool().snapshot().waiting() == 1);

        Future<Connection> refused = inBackground(pool::getConnection);

        assertThatThrownBy(refused::get)
                .cause()
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("maxWaiters 1");
        assertThat(pool.pool().statistics().refusals()).isEqualTo(1);
        held.close();
        waiter.get().close();
    }

    private static List<String> nestTogether(JdbcPool pool, int threads) throws Exception {
        CyclicBarrier allHoldOne = new CyclicBarrier(threads);
        List<Future<String>> running = new ArrayList<>();
        while (running.size() < threads) {
            running.add(inBackground(() -> nest(pool, allHoldOne)));
        }
        List<String> outcomes = new ArrayList<>();
        for (Future<String> each : running) {
            outcomes.add(each.get());
        }
        return outcomes;
    }

    private static String nest(JdbcPool pool, CyclicBarrier allHoldOne) throws Exception {
        try (Connection outer = pool.getConnection()) {
            outer.setAutoCommit(false);
            allHoldOne.await();
            return audit(pool);
        }
    }

    private static String audit(JdbcPool pool) throws SQLException {
        try (Connection inner = pool.getConnection()) {
            execute(inner, "SELECT 1");
            return "served";
        } catch (SQLTransientConnectionException refused) {
            return refused.getMessage();
        }
    }
}
