package io.bucketpool.jdbc.modes;

import static io.bucketpool.testing.jdbc.Sql.query;

import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Makes up the JDBC calls of one borrow, on a table {@code item} and one without transactions, {@code plain}. */
final class Script {
    private static final int[] LEVELS = {2, 2, 4, 8, 8, 8, 1, 0, 3};

    private final Random random;
    private final Brand brand;
    private final boolean changesSession;
    private final List<Call> calls = new ArrayList<>();
    private int nextId;

    /** One connection, and what its borrower keeps between calls. */
    static final class Borrower {
        final Connection connection;
        PreparedStatement statement;
        DatabaseMetaData metadata;
        Savepoint savepoint;

        Borrower(Connection connection) {
            this.connection = connection;
        }
    }

    /** The pool refuses some commits and some writes that a bare driver would let pass. */
    enum Effect {
        COMMITS,
        WRITES,
        OTHER
    }

    interface Question {
        Object ask(Borrower borrower) throws SQLException;
    }

    interface Order {
        void give(Borrower borrower) throws SQLException;
    }

    record Call(String name, Effect effect, Question question) {}

    private Script(Random random, Brand brand, boolean changesSession, int firstId) {
        this.random = random;
        this.brand = brand;
        this.changesSession = changesSession;
        this.nextId = firstId;
    }

    /** @param changesSession whether it may change the session by SQL, or through the driver's own connection */
    static List<Call> make(Random random, Brand brand, boolean changesSession, int firstId) {
        Script script = new Script(random, brand, changesSession, firstId);
        for (int parts = 1 + random.nextInt(4); parts > 0; parts--) {
            if (random.nextBoolean()) {
                script.framework();
            } else {
                script.some();
            }
        }
        return script.calls;
    }

    /** As Spring does it, so that most switches come when they can be deferred. */
    private void framework() {
        boolean readOnly = random.nextInt(3) == 0;
        boolean isolated = random.nextInt(3) == 0;
        if (readOnly) {
            setReadOnly(true);
        }
        if (isolated) {
            setIsolation();
        }
        setAutoCommit(false);
        some();
        end();
        setAutoCommit(true);
        if (isolated) {
            setIsolation();
        }
        if (readOnly) {
            setReadOnly(false);
        }
    }

    private void some() {
        for (int left = random.nextInt(4); left > 0; left--) {
            switch (random.nextInt(12)) {
                case 0 -> setAutoCommit(random.nextBoolean());
                case 1 -> setReadOnly(random.nextBoolean());
                case 2 -> setIsolation();
                case 3, 4 -> getter();
                case 5, 6 -> insert();
                case 7, 8 -> look();
                case 9 -> end();
                case 10 -> keep();
                default -> unusual();
            }
        }
    }

    private void setAutoCommit(boolean on) {
        order("setAutoCommit " + on, on ? Effect.COMMITS : Effect.OTHER, it -> it.connection.setAutoCommit(on));
    }

    private void setReadOnly(boolean on) {
        order("setReadOnly " + on, Effect.OTHER, it -> it.connection.setReadOnly(on));
    }

    private void setIsolation() {
        int level = LEVELS[random.nextInt(LEVELS.length)];
        order("setTransactionIsolation " + level, Effect.OTHER, it -> it.connection.setTransactionIsolation(level));
    }

    private void getter() {
        switch (random.nextInt(3)) {
            case 0 -> ask("getAutoCommit", it -> it.connection.getAutoCommit());
            case 1 -> ask("isReadOnly", it -> it.connection.isReadOnly());
            default -> ask("getTransactionIsolation", it -> it.connection.getTransactionIsolation());
        }
    }

    private void insert() {
        // The row 0 is always there.
        sql(Effect.WRITES, "INSERT INTO item VALUES (" + (random.nextInt(6) == 0 ? 0 : nextId++) + ")");
    }

    private void look() {
        String sql = pick(
                List.of(
                        "SHOW transaction_isolation",
                        "SHOW transaction_read_only",
                        "SHOW default_transaction_isolation"),
                List.of(
                        "SELECT @@autocommit",
                        brand == Brand.MYSQL ? "SELECT @@transaction_isolation" : "SELECT @@tx_isolation",
                        brand == Brand.MYSQL ? "SELECT @@transaction_read_only" : "SELECT @@tx_read_only"),
                "SELECT COUNT(*) FROM item",
                "SELECT COUNT(*) FROM plain");
        ask(sql, it -> query(it.connection, sql));
    }

    private void end() {
        if (random.nextInt(4) > 0) {
            order("commit", Effect.COMMITS, it -> it.connection.commit());
        } else {
            order("rollback", Effect.OTHER, it -> it.connection.rollback());
        }
    }

    /** Things that are got before a switch, and used after it. */
    private void keep() {
        int id = nextId++;
        switch (random.nextInt(6)) {
            case 0 ->
                order(
                        "prepare",
                        Effect.OTHER,
                        it -> it.statement = it.connection.prepareStatement("INSERT INTO item VALUES (?)"));
            case 1, 2 ->
                order("run what was prepared", Effect.WRITES, it -> {
                    if (it.statement != null) {
                        it.statement.setInt(1, id);
                        it.statement.executeUpdate();
                    }
                });
            case 3 -> order("getMetaData", Effect.OTHER, it -> it.metadata = it.connection.getMetaData());
            case 4 ->
                order("getTables", Effect.OTHER, it -> {
                    if (it.metadata != null) {
                        it.metadata
                                .getTables(it.connection.getCatalog(), null, "item", null)
                                .close();
                    }
                });
            default ->
                order("savepoint", Effect.OTHER, it -> {
                    if (it.savepoint == null) {
                        it.savepoint = it.connection.setSavepoint();
                    } else {
                        it.connection.rollback(it.savepoint);
                    }
                });
        }
    }

    private void unusual() {
        switch (random.nextInt(changesSession ? 11 : 8)) {
            case 0 -> sql(Effect.OTHER, "BEGIN");
            case 1 -> sql(Effect.COMMITS, "COMMIT");
            case 2 -> ask("isValid", it -> it.connection.isValid(5));
            case 3 ->
                order("warnings", Effect.OTHER, it -> {
                    it.connection.getWarnings();
                    it.connection.clearWarnings();
                });
            case 4 -> ask("a switch beside a streamed result", this::switchWhileStreaming);
            case 5 ->
                sql(
                        Effect.OTHER,
                        brand == Brand.POSTGRESQL ? "SET TRANSACTION ISOLATION LEVEL SERIALIZABLE" : "ROLLBACK");
            case 6, 7 -> streamAcrossAnEnd();
            case 8, 9 ->
                sql(
                        Effect.OTHER,
                        pick(
                                List.of(
                                        "SET default_transaction_isolation = 'repeatable read'",
                                        "SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY"),
                                List.of(
                                        "SET autocommit = 0",
                                        "SET autocommit = 1",
                                        "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
                                        "SET SESSION TRANSACTION READ ONLY")));
            default -> unwrapped();
        }
    }

    private void unwrapped() {
        int way = random.nextInt(3);
        order("unwrap " + way, Effect.OTHER, it -> {
            Connection own = (Connection) it.connection.unwrap(brand.connectionType);
            switch (way) {
                case 0 -> own.setAutoCommit(false);
                case 1 -> own.setReadOnly(true);
                default -> own.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            }
        });
    }

    /** MariaDB's driver hears of a transaction only at the end of its first result. */
    private void streamAcrossAnEnd() {
        order("commit beside a streamed result", Effect.COMMITS, it -> {
            try (Statement statement = it.connection.createStatement()) {
                statement.setFetchSize(1);
                statement
                        .executeQuery("SELECT id FROM item UNION ALL SELECT 1 UNION ALL SELECT 2")
                        .next();
                it.connection.commit();
            }
        });
    }

    private Object switchWhileStreaming(Borrower borrower) throws SQLException {
        try (Statement statement = borrower.connection.createStatement()) {
            statement.setFetchSize(brand == Brand.MYSQL ? Integer.MIN_VALUE : 1);
            ResultSet rows = statement.executeQuery("SELECT 1 UNION ALL SELECT 2 UNION ALL SELECT 3");
            rows.next();
            borrower.connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            return rows.next();
        }
    }

    private String pick(List<String> onPostgres, List<String> onOthers, String... onAll) {
        List<String> choices = new ArrayList<>(brand == Brand.POSTGRESQL ? onPostgres : onOthers);
        choices.addAll(List.of(onAll));
        return choices.get(random.nextInt(choices.size()));
    }

    private void sql(Effect effect, String sql) {
        order(sql, effect, it -> Sql.execute(it.connection, sql));
    }

    private void ask(String name, Question question) {
        calls.add(new Call(name, Effect.OTHER, question));
    }

    private void order(String name, Effect effect, Order order) {
        calls.add(new Call(name, effect, borrower -> {
            order.give(borrower);
            return "done";
        }));
    }
}
