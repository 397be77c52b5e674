package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Handle;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Pools;
import java.io.InputStream;
import java.net.Socket;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Which calls are ended when a relay before a real database goes silent, and which are not. */
@Timeout(120)
abstract class SilenceContract {
    /** Long enough for a call to be ended, if the pool took it for dead: three looks, at one a second. */
    static final int SLOW = 6;

    final Pools pools = new Pools();
    Relay relay;

    abstract int port();

    abstract String url(int port);

    /** The user, the password and whatever else the driver needs. */
    abstract Stream<String> login();

    abstract String sleepSql(int seconds);

    /** More rows than any buffer on the way can hold. */
    abstract String manyRowsSql();

    @BeforeEach
    void openRelay() {
        relay = Relay.to(port());
    }

    @AfterEach
    void closeAll() throws Exception {
        relay.close();
        pools.close();
    }

    @Test
    void everyKindOfCallIsEndedAndSaysWhy() throws Exception {
        JdbcPool pool = start();
        Connection sentLater = pool.getConnection();
        Connection committing = pool.getConnection();
        committing.setAutoCommit(false);
        execute(committing, "INSERT INTO item VALUES (1)");
        Connection writing = pool.getConnection();
        PreparedStatement large = writing.prepareStatement("SELECT LENGTH(?)");
        large.setString(1, "x".repeat(8_000_000));
        ResultSet rows = stream(pool.getConnection());
        List<Future<?>> calls = new ArrayList<>(List.of(sleep(pool.getConnection(), 2)));
        try (LogCapture log = new LogCapture()) {
            relay.silence();
            calls.add(Pools.inBackground(() -> query(sentLater, "SELECT 1")));
            calls.add(Pools.inBackground(large::execute));
            calls.add(Pools.inBackground(() -> {
                committing.commit();
                return true;
            }));
            calls.add(Pools.inBackground(() -> {
                while (rows.next()) {
                    rows.getString(1);
                }
                return true;
            }));

            calls.forEach(SilenceContract::assertEnded);
            await().untilAsserted(() -> assertThat(log.warnings())
                    .filteredOn(line -> line.contains("is aborted, since the database has been out of reach"))
                    .hasSize(calls.size()));
        }
        assertThat(pool.pool().snapshot().inUse()).isZero();
    }

    @Test
    void aDeadSocketIsEndedThoughNewOnesWorkAndSlowCallsBesideItAreNot() throws Exception {
        JdbcPool pool = start("bucketSize", "2");
        Connection sentLater = pool.getConnection();
        Future<String> underWay = sleep(pool.getConnection(), 2);
        relay.silence();
        relay.heal();
        Future<String> lost = Pools.inBackground(() -> query(sentLater, "SELECT 1"));
        Future<String> slow = sleep(pool.getConnection(), SLOW);
        PreparedStatement upload = pool.getConnection().prepareStatement("INSERT INTO upload VALUES (?)");

        upload.setBinaryStream(1, slowStream(), 1);
        assertThat(upload.executeUpdate()).isOne();
        slow.get();
        assertEnded(lost);
        assertEnded(underWay);
    }

    @Test
    void aDatabaseThatRefusesNewConnectionsIsNotSilent() throws Exception {
        Connection handle = start().getConnection();
        Socket socket = ((Handle) handle).lease().physical().link().socket();
        int usualIdle = socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE);
        relay.refuse();
        Future<String> slow = sleep(handle, SLOW);

        await().until(() -> socket.getKeepAlive() && socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE) == 1);
        slow.get();
        await().until(() -> socket.getOption(ExtendedSocketOptions.TCP_KEEPIDLE) == usualIdle);
    }

    @Test
    @Tag("deep")
    void aProxyThatLeavesNewConnectionsWaitingIsNotSilentWhileOldOnesAnswer() throws Exception {
        Connection handle = start().getConnection();
        relay.ignoreNew();
        sleep(handle, 2 * SLOW).get();
        assertThat(query(handle, "SELECT 1")).isEqualTo("1");
    }

    @Test
    void aResultThatIsStillArrivingOverASlowLinkIsNotEnded() throws Exception {
        Connection handle = start().getConnection();
        // The relay carries at most 8 kB at a time, so this takes about six seconds.
        relay.delay(Duration.ofMillis(20));

        assertThat(query(handle, "SELECT REPEAT('x', 2400000)")).hasSize(2_400_000);
    }

    @Test
    void anOperatorsAbortLetsTheBorrowerGo() throws Exception {
        JdbcPool pool = start("silenceTimeoutMillis", "0");
        Connection handle = pool.getConnection();
        Future<String> stuck = sleep(handle, 2);
        relay.silence();

        operations(pool.pool()).abort(BorrowId.bare(Pools.id(handle)));

        assertThatThrownBy(() -> stuck.get(20, SECONDS)).hasCauseInstanceOf(SQLException.class);
    }

    JdbcPool start(String... settings) {
        JdbcPool pool = pools.startAsShipped(
                url(relay.port()),
                Stream.of(
                                Stream.of("silenceTimeoutMillis", "2s", "closeGraceMillis", "0"),
                                Stream.of("validateAfterIdleMillis", "600000"),
                                login(),
                                Stream.of(settings))
                        .flatMap(part -> part)
                        .toArray(String[]::new));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> pool.pool().snapshot().idle() > 0
                        && pool.pool().snapshot().idle()
                                == pool.pool()
                                        .snapshot()
                                        .buckets()
                                        .get(0)
                                        .slots()
                                        .size());
        // So that closing does not wait long for dead connections.
        pool.pool().configure(Map.of("borrowTimeoutMillis", "6s", "connectTimeoutMillis", "30s"));
        return pool;
    }

    /** Returns once the statement has had the time to reach the database. */
    Future<String> sleep(Connection handle, int seconds) throws InterruptedException {
        Callable<String> call = () -> query(handle, sleepSql(seconds));
        Future<String> running = Pools.inBackground(call);
        Thread.sleep(200);
        return running;
    }

    static void assertEnded(Future<?> call) {
        assertThatThrownBy(() -> call.get(20, SECONDS))
                .cause()
                .hasMessageContainingAll("silenceTimeoutMillis", "the outcome is unknown");
    }

    private ResultSet stream(Connection handle) throws SQLException {
        handle.setAutoCommit(false);
        Statement statement = handle.createStatement();
        statement.setFetchSize(url(0).startsWith("jdbc:mysql:") ? Integer.MIN_VALUE : 10);
        ResultSet rows = statement.executeQuery(manyRowsSql());
        assertThat(rows.next()).isTrue();
        return rows;
    }

    /** The session is idle all the while that the driver waits for this. */
    private static InputStream slowStream() {
        return new InputStream() {
            private boolean given;

            @Override
            public int read() {
                if (given) {
                    return -1;
                }
                given = true;
                LockSupport.parkNanos(SECONDS.toNanos(SLOW));
                return 1;
            }
        };
    }
}
