package io.bucketpool.jdbc.sessions;

import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Spells and sends SQL in the ways that a database and JDBC allow, by a seed. */
final class RandomBorrower {
    /** What was done, for the message of a failure. */
    final List<String> log = new ArrayList<>();

    private final Random random;
    private final Vocabulary words;

    /**
     * One database's SQL. Wherever it has a space, any gap may stand, and {@code ~} is a space that must stay.
     *
     * @param changes statements that change the session; {@code &&} joins those that need each other
     * @param changingCalls expressions that do
     * @param frames harmless statements with a place for an expression
     * @param gaps white space and comments
     */
    record Vocabulary(
            List<String> changes,
            List<String> changingCalls,
            List<String> harmless,
            List<String> harmlessCalls,
            List<String> frames,
            List<String> gaps) {}

    RandomBorrower(long seed, Vocabulary words) {
        this.random = new Random(new Random(seed).nextLong());
        this.words = words;
    }

    /** Runs a few harmless statements, and perhaps one among them that is not. It leaves the handle open. */
    void work(Connection handle, boolean changesSession) throws SQLException {
        boolean inTransaction = random.nextBoolean();
        handle.setAutoCommit(!inTransaction);
        log.add("autocommit " + !inTransaction);
        List<String> statements = new ArrayList<>();
        for (int i = random.nextInt(3); i >= 0; i--) {
            statements.add(random.nextBoolean() ? pick(words.harmless()) : framed(words.harmlessCalls()));
        }
        if (changesSession) {
            String change = random.nextBoolean() ? pick(words.changes()) : framed(words.changingCalls());
            statements.addAll(random.nextInt(statements.size() + 1), List.of(change.split(" && ")));
        }
        for (String statement : statements) {
            try {
                send(handle, spell(statement), changesSession);
            } catch (SQLException e) {
                // A change may forbid what follows, and the session must be new after that too.
                log.add("failed: " + e.getMessage());
                if (!changesSession) {
                    throw new AssertionError(log.toString(), e);
                }
                return;
            }
        }
        if (inTransaction && random.nextInt(4) > 0) {
            handle.commit();
            log.add("commit");
        }
    }

    private void send(Connection handle, String sql, boolean mayUnwrap) throws SQLException {
        int way = random.nextInt(mayUnwrap ? 9 : 8);
        log.add("way " + way + ": " + sql);
        switch (way) {
            case 0 -> handle.createStatement().execute(sql);
            case 1 -> handle.prepareStatement(sql).execute();
            case 2 -> handle.getMetaData().getConnection().createStatement().execute(sql, Statement.NO_GENERATED_KEYS);
            case 3 -> Sql.execute(handle, spell(pick(words.harmless())) + gap() + ";" + gap() + sql);
            case 4 -> Sql.execute(handle, sql + gap() + ";");
            case 5 -> sendOften(handle, sql);
            case 6 -> sendInBatch(handle, sql);
            case 7 -> {
                Statement first = handle.createStatement();
                first.executeQuery("SELECT 1").getStatement().execute(sql);
            }
            default -> {
                Statement statement = handle.createStatement();
                Class<? extends Statement> own = ((Statement) Inside.driversOwn(statement)).getClass();
                statement.unwrap(own).execute(sql);
                statement.close();
            }
        }
    }

    /** Often enough for a driver to prepare it on the server. */
    private void sendOften(Connection handle, String sql) throws SQLException {
        for (int i = 0; i < 6; i++) {
            try (PreparedStatement statement = handle.prepareStatement(sql)) {
                statement.execute();
            }
        }
    }

    private void sendInBatch(Connection handle, String sql) throws SQLException {
        try (Statement batch = handle.createStatement()) {
            // Drivers refuse rows in a batch.
            if (sql.matches("(?is).*\\b(select|show|values|call|explain|table)\\b.*")) {
                batch.execute(sql);
                return;
            }
            batch.addBatch(sql);
            batch.addBatch("DELETE FROM item WHERE id < 0");
            batch.executeBatch();
        }
    }

    private String framed(List<String> expressions) {
        return pick(words.frames()).replace("{}", pick(expressions));
    }

    /** A word in capitals is a keyword or a function, whose case does not matter. */
    private String spell(String statement) {
        StringBuilder spelled = new StringBuilder(statement.startsWith("{") ? "" : gap());
        for (String word : statement.split(" ")) {
            boolean anyCase = word.matches("[A-Z_]+\\(?");
            spelled.append(anyCase && random.nextBoolean() ? word.toLowerCase(Locale.ROOT) : word)
                    .append(statement.startsWith("{") ? " " : gap());
        }
        return spelled.toString().replace('~', ' ');
    }

    private String gap() {
        return random.nextInt(3) == 0 ? pick(words.gaps()) : " ";
    }

    private String pick(List<String> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
