package io.bucketpool.testing.jdbc;

import io.bucketpool.testing.Relay;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.hibernate.SessionFactory;
import org.hibernate.jpa.HibernatePersistenceConfiguration;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** An application whose requests go through Spring's transaction manager or Hibernate, on any pool. */
public final class Teller implements AutoCloseable {
    private static final String READ = "SELECT balance FROM account WHERE id = ?";
    private static final String WRITE = "UPDATE account SET balance = balance + 1 WHERE id = ?";

    /** Enough for each connection of a small pool to have had its driver prepare the statements on the server. */
    private static final int WARM_UPS = 30;

    private static final int COUNTED = 20;

    private final DataSource pool;
    private final Brand brand;
    private final JdbcTemplate jdbc;
    private final DataSourceTransactionManager transactions;
    private SessionFactory hibernate;

    public enum Request {
        QUERY("A query, with no transaction"),
        TRANSACTION("A transaction of one statement"),
        READ_ONLY("A read-only one"),
        SERIALIZABLE("A serializable one"),
        UNWRAP("A query on a connection that is unwrapped"),
        FAILING("A transaction that fails and is rolled back"),
        FAILING_ALONE("A statement that fails, with no transaction"),
        NESTED("A transaction with another nested in it"),
        BY_HAND("A transaction that leaves autocommit off"),
        HIBERNATE("Hibernate reads an entity and changes it"),
        IN_TURN("A query, a transaction, a read-only and a serializable one, in turn"),
        BATCH("A transaction with a batch of two"),
        SETTING("A setting by SQL, and a query");

        public final String title;

        Request(String title) {
            this.title = title;
        }
    }

    @Entity(name = "account")
    static class Account {
        @Id
        int id;

        long balance;
    }

    public Teller(DataSource pool, Brand brand) {
        this.pool = pool;
        this.brand = brand;
        jdbc = new JdbcTemplate(pool);
        transactions = new DataSourceTransactionManager(pool);
    }

    /** The accounts have the ids from 0. */
    public static void createTable(Connection connection, int accounts) throws SQLException {
        Sql.execute(connection, "CREATE TABLE account (id int PRIMARY KEY, balance bigint)");
        for (int id = 0; id < accounts; id++) {
            Sql.execute(connection, "INSERT INTO account VALUES (" + id + ", 0)");
        }
    }

    /** The round trips of one request, when it is repeated. */
    public double roundTrips(Request request, Relay relay) throws SQLException {
        long before = 0;
        for (int i = -WARM_UPS; i < COUNTED; i++) {
            before = i == 0 ? relay.roundTrips() : before;
            serve(request, 0);
        }
        return (relay.roundTrips() - before) / (double) COUNTED;
    }

    public void serve(Request request, int id) throws SQLException {
        Runnable read = () -> jdbc.queryForObject(READ, Long.class, id);
        Runnable write = () -> jdbc.update(WRITE, id);
        Runnable insertAgain = () -> jdbc.update("INSERT INTO account VALUES (?, 0)", id);
        switch (request) {
            case QUERY -> read.run();
            case TRANSACTION -> inTransaction(usual -> {}, write);
            case READ_ONLY -> inTransaction(kind -> kind.setReadOnly(true), read);
            case SERIALIZABLE ->
                inTransaction(kind -> kind.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE), write);
            case UNWRAP -> readAfter(connection -> connection.unwrap(brand.connectionType), id);
            case FAILING -> expectDuplicate(() -> inTransaction(usual -> {}, insertAgain));
            case FAILING_ALONE -> expectDuplicate(insertAgain);
            case NESTED ->
                inTransaction(
                        usual -> {},
                        () -> inTransaction(
                                kind -> kind.setPropagationBehavior(TransactionDefinition.PROPAGATION_NESTED), write));
            case BY_HAND -> writeByHand(id);
            case HIBERNATE -> hibernate().inTransaction(session -> session.find(Account.class, id).balance++);
            case IN_TURN -> {
                for (Request each :
                        List.of(Request.QUERY, Request.TRANSACTION, Request.READ_ONLY, Request.SERIALIZABLE)) {
                    serve(each, id);
                }
            }
            case BATCH ->
                inTransaction(
                        usual -> {}, () -> jdbc.batchUpdate(WRITE, List.of(new Object[] {id}, new Object[] {id})));
            default ->
                readAfter(
                        connection -> {
                            Sql.execute(
                                    connection,
                                    brand == Brand.POSTGRESQL ? "SET app.tenant = 'a'" : "SET @tenant = 'a'");
                            return null;
                        },
                        id);
        }
    }

    @Override
    public void close() {
        if (hibernate != null) {
            hibernate.close();
        }
    }

    private void inTransaction(Consumer<TransactionTemplate> kind, Runnable work) {
        TransactionTemplate template = new TransactionTemplate(transactions);
        kind.accept(template);
        template.executeWithoutResult(status -> work.run());
    }

    private void readAfter(ConnectionCallback<?> first, int id) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement query = connection.prepareStatement(READ)) {
            first.doInConnection(connection);
            query.setInt(1, id);
            query.executeQuery().next();
        }
    }

    private void writeByHand(int id) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            try (PreparedStatement update = connection.prepareStatement(WRITE)) {
                update.setInt(1, id);
                update.executeUpdate();
                connection.commit();
            }
        }
    }

    private static void expectDuplicate(Runnable insert) {
        try {
            insert.run();
        } catch (DuplicateKeyException expected) {
            return;
        }
        throw new AssertionError("A second row with the same key was stored");
    }

    private SessionFactory hibernate() {
        if (hibernate == null) {
            hibernate = new HibernatePersistenceConfiguration("teller")
                    .managedClass(Account.class)
                    .property("jakarta.persistence.nonJtaDataSource", pool)
                    .createEntityManagerFactory();
        }
        return hibernate;
    }
}
