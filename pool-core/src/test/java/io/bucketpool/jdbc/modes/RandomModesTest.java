package io.bucketpool.jdbc.modes;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.core.BaseConnection;
import org.postgresql.core.TransactionState;

/**
 * No borrower can tell that switches are deferred. Each seed makes the same calls on a pool's one connection, which has had all
 * earlier seeds, and on a new connection of the bare driver. After each call, the answer and the stored rows must agree.
 */
@Timeout(1_800)
class RandomModesTest {
    private static final int USUAL_SEEDS = 150;
    private static final String ROWS = "SELECT CONCAT(COUNT(*), ' rows that add up to ', SUM(id)) FROM item";

    @AutoClose
    private static final Servers SERVERS = new Servers();

    @AutoClose
    private final Pools pools = new Pools();

    @AutoClose
    private Connection besidePool;

    @AutoClose
    private Connection besideBare;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | sessionReset         | auto         |
            POSTGRESQL | autoCommit           | false        |
            POSTGRESQL | sessionReset         | never        | &readOnlyMode=always
            MARIADB    | sessionReset         | auto         |
            MARIADB    | autoCommit           | false        | &useServerPrepStmts=true
            MARIADB    | returnSql            | DELETE FROM item WHERE id < 0 |
            MYSQL      | sessionReset         | auto         |
            MYSQL      | transactionIsolation | 2            | &useLocalSessionState=true&useServerPrepStmts=true
            MYSQL      | autoCommit           | false        |
            """)
    @AtEveryDepth
    void aBorrowerSeesWhatItWouldOnTheBareDriver(Brand brand, String setting, String value, String options)
            throws SQLException {
        String more = options == null ? "" : options;
        String pooledUrl = SERVERS.url(brand, SERVERS.newDatabase(brand));
        String bareUrl = SERVERS.url(brand, SERVERS.newDatabase(brand));
        besidePool = withTables(pooledUrl, brand);
        besideBare = withTables(bareUrl, brand);
        JdbcPool pool = pools.start(pooledUrl + more, setting, value);
        int[] seeds = Depth.seeds(USUAL_SEEDS, 2 * USUAL_SEEDS, 3_000).toArray();
        int deferring = 0;
        for (int seed : seeds) {
            Random random = new Random(new Random(seed).nextLong());
            List<Script.Call> calls =
                    Script.make(random, brand, !value.equals("never") && seed % 3 == 0, 1 + 100 * seed);
            List<String> log = new ArrayList<>(List.of("seed " + seed));
            try (Connection handle = pool.getConnection();
                    Connection bare = DriverManager.getConnection(bareUrl + more)) {
                if (setting.equals("autoCommit")) {
                    bare.setAutoCommit(false);
                } else if (setting.equals("transactionIsolation")) {
                    bare.setTransactionIsolation(Integer.parseInt(value));
                }
                deferring += compare(calls, handle, bare, log) ? 1 : 0;
            }
            assertThat(query(besidePool, ROWS)).as(log.toString()).isEqualTo(query(besideBare, ROWS));
            assertThatCode(() -> lockTables(brand))
                    .as("nothing stays open after " + log)
                    .doesNotThrowAnyException();
        }
        // A few seeds that are run again say nothing of shares.
        if (seeds.length >= USUAL_SEEDS) {
            assertThat(deferring).as("borrows with a deferred switch").isGreaterThan(seeds.length / 3);
            // A write that is refused because SQL has made the session read-only has the connection replaced.
            assertThat(pool.pool().statistics().connects()).isLessThan(seeds.length / 30);
        }
    }

    /** Returns whether a switch was deferred at any time. */
    private boolean compare(List<Script.Call> calls, Connection handle, Connection bare, List<String> log)
            throws SQLException {
        Script.Borrower pooled = new Script.Borrower(handle);
        Script.Borrower unpooled = new Script.Borrower(bare);
        boolean deferred = false;
        for (Script.Call call : calls) {
            if (!isRefusedOnPurpose(call, bare)) {
                String expected = outcome(call, unpooled);
                log.add(call.name() + ": " + expected);
                assertThat(outcome(call, pooled)).as(log.toString()).isEqualTo(expected);
                assertThat(query(besidePool, ROWS)).as(log.toString()).isEqualTo(query(besideBare, ROWS));
                deferred |= Inside.hasDeferred(handle);
            }
        }
        return deferred;
    }

    /** PostgreSQL's driver answers the commit of a failed transaction with a rollback, and forgets read-only under autocommit. */
    private static boolean isRefusedOnPurpose(Script.Call call, Connection bare) throws SQLException {
        return bare instanceof BaseConnection postgres
                && switch (call.effect()) {
                    case COMMITS -> postgres.getTransactionState() == TransactionState.FAILED;
                    case WRITES -> bare.getAutoCommit() && bare.isReadOnly();
                    case OTHER -> false;
                };
    }

    private static String outcome(Script.Call call, Script.Borrower borrower) {
        try {
            return String.valueOf(call.question().ask(borrower));
        } catch (SQLException e) {
            return "error " + e.getSQLState() + " " + e.getErrorCode();
        }
    }

    private static Connection withTables(String url, Brand brand) throws SQLException {
        Connection connection = DriverManager.getConnection(url);
        execute(connection, "CREATE TABLE item (id INT PRIMARY KEY)");
        execute(connection, "INSERT INTO item VALUES (0)");
        execute(connection, "CREATE TABLE plain (id INT)" + (brand == Brand.POSTGRESQL ? "" : " ENGINE = MyISAM"));
        execute(connection, brand == Brand.POSTGRESQL ? "SET lock_timeout = '2s'" : "SET lock_wait_timeout = 2");
        return connection;
    }

    private void lockTables(Brand brand) throws SQLException {
        if (brand == Brand.POSTGRESQL) {
            execute(besidePool, "BEGIN; LOCK item, plain; COMMIT");
        } else {
            execute(besidePool, "LOCK TABLES item WRITE, plain WRITE");
            execute(besidePool, "UNLOCK TABLES");
        }
    }
}
