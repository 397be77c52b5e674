package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.CloseReason;
import io.bucketpool.PoolEvent;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the pool promises when a real database, or the network to it, fails. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
@Tag("exhaustive")
abstract class OutageContract extends OutageFixture {
    @Test
    void onASilentNetworkEveryBorrowEndsOnTimeAndAfterwardsTheDeadSocketsCostNothing() throws Exception {
        JdbcPool pool = startWarm("driverProperties", plainLogin());
        shortenTimeout(pool);
        relay.silence();
        // Until a connection has been idle for a moment it is lent unchecked, and no borrow waits.
        await().until(() -> catchThrowable(() -> pool.getConnection().close()) != null);
        for (Future<Duration> borrow : inParallel(() -> timeToFail(pool))) {
            assertThat(borrow.get()).isBetween(TIMEOUT, TIMEOUT.plus(SLACK));
        }

        relay.heal();

        await().atMost(TIMEOUT.multipliedBy(2).plus(AT_DEFAULTS ? Duration.ZERO : SLACK))
                .ignoreException(SQLTransientConnectionException.class)
                .untilAsserted(() -> assertServes(pool));
        await().until(() -> relay.deadButHeld() == 0 && threadsInDriver() == 0);
        relay.resetDead();
        assertFullCapacityAndEqualCounts(pool);
    }

    @Test
    void connectsThatASilenceSwallowedDoNotUseUpTheConnectionLimit() {
        Depth.EXHAUSTIVE.assume();
        relay.silence();
        JdbcPool pool = start("connectionLimit", "8", "driverProperties", plainLogin());
        await().until(() -> relay.accepted() >= BUCKET);
        relay.heal();
        await().atMost(TIMEOUT.multipliedBy(2))
                .ignoreException(SQLTransientConnectionException.class)
                .untilAsserted(() -> assertServes(pool));
    }

    @Test
    void aReturnWhoseRollbackGetsNoReplyEndsAndCostsNoSlot() throws Exception {
        JdbcPool pool = startWarm();
        Connection handle = pool.getConnection();
        handle.setAutoCommit(false);
        execute(handle, "INSERT INTO item VALUES (1)");
        shortenTimeout(pool);
        relay.silence();
        relay.heal();

        handle.close();

        await().until(() -> relay.deadButHeld() == 0 && threadsInDriver() == 0);
        relay.resetDead();
        assertFullCapacityAndEqualCounts(pool);
        assertThat(items(server)).isZero();
    }

    @Test
    void afterEachRestartUnderLoadThePoolHasItsFullCapacityAndTheDatabasesCount() throws Exception {
        JdbcPool pool = startWarm();
        for (int restart = 0; restart < (AT_DEFAULTS ? 10 : 2); restart++) {
            try (Load load = new Load(pool, 4, 5, handle -> execute(handle, "SELECT 1"))) {
                load.awaitMore(20);
                server.stop();
                server.start();
                load.awaitMore(20);
                assertThat(load.failedBorrows).hasValue(0);
            }
            assertFullCapacityAndEqualCounts(pool);
        }
    }

    @Test
    void afterAResetOnlyTheFirstBorrowerMeetsADeadConnection() throws SQLException {
        JdbcPool pool = startWarm("validateAfterIdleMillis", "600000");
        relay.reset();
        assertThatThrownBy(() -> assertServes(pool)).isInstanceOf(SQLException.class);
        assertFullCapacityAndEqualCounts(pool);
    }

    @Test
    void aPoolStartsWhileItsDatabaseIsUnreachableAndProbesQuietlyUntilItIsBack() throws SQLException {
        relay.refuse();
        JdbcPool pool = start();
        assertThat(causeOfTimeout(pool).getSQLState()).startsWith("08");
        assertThat(pool.pool().statistics().connectFailures()).isBetween(1L, 3L * BUCKET);
        assertThat(pool.pool().recentEvents())
                .filteredOn(event -> event.kind() == PoolEvent.Kind.OUTAGE)
                .hasSize(1);

        relay.heal();
        assertFullCapacityAndEqualCounts(pool);
    }

    @Test
    void aRefusedLoginIsTheCauseOfTheTimeout() {
        assertThat(causeOfTimeout(start("password", "wrong")).getSQLState()).startsWith("28");
    }

    @Test
    void withRoomForHalfABucketThatHalfServesAndTheRestFollowsWhenThereIsRoom() throws SQLException {
        administer(server, limitConnectionsSql(name, BUCKET / 2));
        JdbcPool pool = start();
        List<Connection> held = new ArrayList<>();
        while (held.size() < BUCKET / 2) {
            held.add(pool.getConnection());
        }
        assertThat(causeOfTimeout(pool).getMessage()).containsPattern("too many connections|max_user_connections");
        for (Connection handle : held) {
            execute(handle, "SELECT 1");
            handle.close();
        }

        administer(server, limitConnectionsSql(name, -1));
        assertFullCapacityAndEqualCounts(pool);
    }

    @Test
    void connectionsThatAFailoverLeftOnAReadOnlyServerAreRetiredAndWritesRecover() throws SQLException {
        try (DatabaseServer demoted = launch()) {
            createDatabase(demoted);
            administer(demoted, makeReadOnlySql(name));
            relay.redirect(demoted.port());
            JdbcPool pool = startWarm();
            relay.redirect(server.port());

            AtomicInteger ids = new AtomicInteger();
            await().pollInterval(Duration.ofMillis(10)).until(() -> {
                try (Connection handle = pool.getConnection()) {
                    catchThrowable(() -> execute(handle, "INSERT INTO item VALUES (" + ids.incrementAndGet() + ")"));
                }
                return demoted.sessions(name) == 0 && items(server) > 0;
            });
            assertThat(ids.get() - items(server))
                    .as("one refused write for each connection")
                    .isEqualTo(BUCKET);
            assertThat(pool.pool().statistics().closes()).containsEntry(CloseReason.BROKEN, 0L);
        }
    }

    @Test
    void credentialsRotateUnderLoadWithNoFailedRequestAndWrongOnesAreRefused() throws Exception {
        String next = name + "_next";
        createUser(server, next, "second-password");
        JdbcPool pool = startWarm();
        try (Load load = new Load(pool, 4, 5, handle -> execute(handle, "SELECT 1"))) {
            assertThatThrownBy(() -> Pools.rotateCredentials(pool, next, "wrong-password"))
                    .hasMessageFindingMatch("authentication failed|Access denied");
            operations(pool.pool()).flush();
            load.awaitMore(20);
            assertThat(currentUser(pool)).isEqualTo(name);

            List<String> old = server.sessionIds(name);
            Pools.rotateCredentials(pool, next, "second-password");
            assertThat(currentUser(pool)).isEqualTo(next);
            await().untilAsserted(() -> assertThat(server.sessionIds(name)).doesNotContainAnyElementsOf(old));
            load.awaitMore(20);
            assertThat(load.failedBorrows.get() + load.failedWork.get()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void rotatedCredentialsReplaceThoseInTheUrl(boolean xa) throws Exception {
        String next = name + "_next";
        createUser(server, next, "second-password");
        JdbcPool pool = pools.startAsShipped(
                server.url(name) + "?user=" + name + "&tcpKeepAlive=true&password=" + PASSWORD,
                "xaDataSourceClass",
                xa ? xaDataSourceClass() : "",
                "bucketSize",
                "2");
        assertThat(currentUser(pool)).isEqualTo(name);
        assertThatThrownBy(() -> Pools.rotateCredentials(pool, name, "wrong-password"))
                .hasMessageFindingMatch("authentication failed|Access denied");
        Pools.rotateCredentials(pool, next, "second-password");
        assertThat(currentUser(pool)).isEqualTo(next);
    }

    @Test
    void withTheNetworkSilentAndBorrowersWaitingSuspendAndCloseReturnAtOnce() throws Exception {
        relay.silence();
        JdbcPool pool = start();
        List<Future<Throwable>> waiters = inParallel(() -> catchThrowable(pool::getConnection));
        await().until(() -> pool.pool().snapshot().waiting() == waiters.size());

        long start = System.nanoTime();
        operations(pool.pool()).suspend();
        pool.close();
        for (Future<Throwable> waiter : waiters) {
            assertThat(waiter.get()).hasMessageContaining("closed");
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(SLACK);
    }

    @Test
    void aNetworkSoSlowThatEveryCheckIsGoneRoundStillServesAndBreaksNothing() throws SQLException {
        JdbcPool pool = startWarm("validateAfterIdleMillis", "0");
        relay.delay(Duration.ofMillis(200));
        for (int i = 0; i < 5; i++) {
            assertServes(pool);
        }
        assertThat(pool.pool().statistics().closes()).containsEntry(CloseReason.BROKEN, 0L);
    }

    @Test
    void aSilentFirstHostLeavesTimeForTheSecond() throws SQLException {
        relay.silence();
        String second = DatabaseServer.HOST + ":" + server.port();
        String url = server.url(relay.port(), name).replace("/" + name, "," + second + "/" + name);

        assertServes(pools.startAsShipped(
                url + forSeveralHosts(),
                "user",
                name,
                "password",
                PASSWORD,
                "borrowTimeoutMillis",
                // A driver that needs a timeout of its own in the URL must have the time to reach it.
                AT_DEFAULTS || !forSeveralHosts().isEmpty() ? "30s" : "4s"));
        assertThat(relay.accepted()).isPositive();
    }

    @Test
    void withFailFastABorrowFailsAtOnceWhileTheDatabaseIsDownAndServiceReturnsByItself() {
        relay.refuse();
        JdbcPool pool = start("failFast", "true", "borrowTimeoutMillis", "1h");

        assertThatThrownBy(pool::getConnection)
                .isInstanceOf(SQLTransientConnectionException.class)
                .hasMessageContaining("failFast")
                .hasCauseInstanceOf(SQLException.class);

        relay.heal();
        await().ignoreException(SQLTransientConnectionException.class).untilAsserted(() -> assertServes(pool));
    }
}
