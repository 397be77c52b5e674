package io.bucketpool.rar;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BucketPool;
import io.bucketpool.testing.Postgres;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** The base of tests with two XA pools of two connections, each over a new PostgreSQL database. */
@Timeout(120)
abstract class TwoDatabases {
    static final TransactionManager TRANSACTIONS = Narayana.MANAGER;
    private static final AtomicInteger DATABASES = new AtomicInteger();
    static Postgres postgres;

    private final BucketResourceAdapter adapter = new BucketResourceAdapter();
    Side left;
    Side right;

    /** A pool and its database. */
    final class Side {
        final BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
        final String database;

        Side(String poolName, String database) {
            this.database = database;
            factory.setResourceAdapter(adapter);
            factory.setPoolName(poolName);
            factory.setUrl(postgres.url(database));
            factory.setUser(postgres.user());
            factory.setPassword(postgres.password());
            factory.setXaDataSourceClass("org.postgresql.xa.PGXADataSource");
            factory.setBucketSize("2");
            factory.setBucketCount("1");
            factory.setConnectionLimit("3");
        }

        ManagedConnection shell() throws ResourceException {
            return factory.createManagedConnection(null, null);
        }

        BucketPool<?> pool() throws ResourceException {
            shell();
            return adapter.pools().find(factory.getPoolName()).pool().pool();
        }

        /** Enlists a new shell and then asks it for a connection, as WildFly does. */
        Connection enlist() throws Exception {
            ManagedConnection shell = shell();
            TRANSACTIONS.getTransaction().enlistResource(shell.getXAResource());
            return (Connection) shell.getConnection(null, null);
        }

        void add(int id) throws Exception {
            try (Connection connection = enlist()) {
                insert(connection, id);
            }
        }

        List<Integer> stored() throws SQLException {
            return numbers(database, "SELECT id FROM item ORDER BY id");
        }

        void killConnections() throws SQLException {
            numbers(
                    database,
                    "SELECT pg_terminate_backend(pid, 10000)::int FROM pg_stat_activity"
                            + " WHERE datname = current_database() AND pid <> pg_backend_pid()");
        }
    }

    @BeforeAll
    static void startPostgres() {
        postgres = Postgres.launch();
    }

    @AfterAll
    static void stopPostgres() {
        if (postgres != null) {
            postgres.close();
        }
    }

    @BeforeEach
    void startPools() throws Exception {
        adapter.start(Narayana.context());
        left = new Side("left", newDatabase());
        right = new Side("right", newDatabase());
    }

    @AfterEach
    void nothingIsLeftInDoubtOrOnLoan() throws Exception {
        try {
            TRANSACTIONS.setTransactionTimeout(0);
            assertThat(TRANSACTIONS.suspend()).isNull();
            assertThat(inDoubt()).isZero();
            assertThat(left.pool().snapshot().inUse() + right.pool().snapshot().inUse())
                    .isZero();
        } finally {
            adapter.stop();
        }
    }

    int inDoubt() throws SQLException {
        return numbers(left.database, "SELECT count(*) FROM pg_prepared_xacts").get(0);
    }

    static void insert(Connection connection, int id) throws SQLException {
        execute(connection, "INSERT INTO item VALUES (" + id + ")");
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Commits, with an action between the prepares and the outcome. If the action throws, the outcome is rollback. */
    static void commitAfter(Bystander.Action action) throws Exception {
        TRANSACTIONS.getTransaction().enlistResource(new Bystander(action));
        TRANSACTIONS.commit();
    }

    private static String newDatabase() throws SQLException {
        String name = "xa" + DATABASES.incrementAndGet();
        postgres.createDatabase(name);
        try (Connection connection = postgres.connect(name)) {
            // Deferred, so that a duplicate fails at prepare or commit.
            execute(connection, "CREATE TABLE item (id int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
        }
        return name;
    }

    private static List<Integer> numbers(String database, String sql) throws SQLException {
        try (Connection connection = postgres.connect(database);
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            List<Integer> numbers = new ArrayList<>();
            while (rows.next()) {
                numbers.add(rows.getInt(1));
            }
            return numbers;
        }
    }
}
