package io.bucketpool.rar.xa;

import static io.bucketpool.rar.xa.Side.execute;
import static io.bucketpool.rar.xa.Side.increment;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;

/** An application's random work on one database in one transaction, and the rows that it believes it has written. */
final class RandomWork {
    private enum Move {
        INSERT,
        INSERT_AGAIN,
        READ,
        MISTAKE,
        SAVEPOINT,
        ROLLBACK_TO_SAVEPOINT,
        LOCK_TIMEOUT,
        CONFLICT,
        CONFLICT_IN_BATCH,
        DEADLOCK,
        KILL
    }

    private static final AtomicInteger IDS = new AtomicInteger();

    final Side side;
    final List<Integer> believed = new ArrayList<>();
    /** Whether anything happened for which the database may rightly give the transaction up. */
    boolean troubled;

    private final Connection connection;
    private final List<String> story;
    private final int firstId = IDS.get();
    private int rowsAtSavepoint = -1;

    RandomWork(Side side, Connection connection, List<String> story) {
        this.side = side;
        this.connection = connection;
        this.story = story;
    }

    /** Half of all moves are inserts. */
    void move(Random chance) throws Exception {
        Move move = chance.nextBoolean() ? Move.INSERT : Move.values()[chance.nextInt(Move.values().length)];
        story.add(side.vendor + " " + move);
        switch (move) {
            case INSERT -> insert();
            case INSERT_AGAIN -> insertAgain();
            case READ -> attempt("SELECT count(*) FROM item");
            case MISTAKE -> attemptHarmless("SELECT nothing FROM nowhere");
            case SAVEPOINT -> rowsAtSavepoint = attempt("SAVEPOINT here") ? believed.size() : rowsAtSavepoint;
            case ROLLBACK_TO_SAVEPOINT -> rollBackToSavepoint();
            case LOCK_TIMEOUT -> timeOutOnALock();
            case CONFLICT -> attempt(increment(outdatedCounter()));
            case CONFLICT_IN_BATCH -> conflictInBatch();
            case DEADLOCK -> deadlock();
            case KILL -> kill();
        }
    }

    void kill() throws SQLException {
        troubled = true;
        side.killConnections();
    }

    /** The rows of this transaction that another client sees. */
    List<Integer> stored() throws SQLException {
        return side.stored().stream().filter(id -> id > firstId).toList();
    }

    void close() throws SQLException {
        connection.close();
    }

    private void insert() {
        int id = IDS.incrementAndGet();
        if (attempt("INSERT INTO item VALUES (" + id + ")")) {
            believed.add(id);
        }
    }

    /** MariaDB refuses the duplicate at once, and PostgreSQL at the commit. */
    private void insertAgain() {
        if (!believed.isEmpty() && attemptHarmless("INSERT INTO item VALUES (" + believed.get(0) + ")")) {
            troubled = true;
            believed.add(believed.get(0));
        }
    }

    private void rollBackToSavepoint() {
        if (rowsAtSavepoint >= 0 && attempt("ROLLBACK TO SAVEPOINT here")) {
            believed.subList(rowsAtSavepoint, believed.size()).clear();
        }
    }

    private void timeOutOnALock() throws SQLException {
        int counter = side.newCounter();
        try (Connection rival = side.connect()) {
            rival.setAutoCommit(false);
            execute(rival, increment(counter));
            attemptHarmless("SELECT n FROM counter WHERE id = " + counter + " FOR UPDATE NOWAIT");
            rival.rollback();
        }
    }

    /** A row that another client has changed since this transaction read it. */
    private int outdatedCounter() throws SQLException {
        int counter = side.newCounter();
        attempt("SELECT n FROM counter");
        side.run(increment(counter));
        return counter;
    }

    private void conflictInBatch() throws SQLException {
        int counter = outdatedCounter();
        int id = IDS.incrementAndGet();
        int[] counts = {};
        try (Statement batch = connection.createStatement()) {
            batch.addBatch(increment(counter));
            batch.addBatch("INSERT INTO item VALUES (" + id + ")");
            counts = batch.executeBatch();
        } catch (SQLException e) {
            caught(e);
            counts = e instanceof BatchUpdateException partly ? partly.getUpdateCounts() : counts;
        }
        if (counts.length == 2 && counts[1] != Statement.EXECUTE_FAILED) {
            believed.add(id);
        }
    }

    /** The rival does more work and waits longer, so that both databases choose this transaction as the victim. */
    private void deadlock() throws Exception {
        int ours = side.newCounter();
        int theirs = side.newCounter();
        if (!attempt(increment(ours))) {
            return;
        }
        try (Connection rival = side.connect();
                Statement blocked = rival.createStatement()) {
            rival.setAutoCommit(false);
            for (int work = 0; work < 20; work++) {
                execute(rival, increment(theirs));
            }
            FutureTask<Boolean> waiting = new FutureTask<>(() -> blocked.execute(increment(ours)));
            new Thread(waiting).start();
            await().pollDelay(Duration.ZERO).pollInterval(Duration.ofMillis(2)).until(side::isAnUpdateWaiting);
            assertThat(attempt(increment(theirs)))
                    .as("the victim's update, in %s", story)
                    .isFalse();
            // Under a savepoint, PostgreSQL keeps the victim's earlier lock.
            while (!waiting.isDone()) {
                blocked.cancel();
            }
            rival.rollback();
        }
    }

    /** For a statement whose failure on MariaDB undoes only itself, so that the transaction must still commit. */
    private boolean attemptHarmless(String sql) {
        boolean before = troubled;
        try {
            execute(connection, sql);
            return true;
        } catch (SQLException e) {
            caught(e);
            troubled = before
                    || side.vendor == Vendor.POSTGRESQL
                    || !Set.of(1062, 1146, 1205, 3572).contains(e.getErrorCode());
            return false;
        }
    }

    private boolean attempt(String sql) {
        try {
            execute(connection, sql);
            return true;
        } catch (SQLException e) {
            caught(e);
            return false;
        }
    }

    private void caught(SQLException error) {
        troubled = true;
        story.add("caught " + error.getSQLState() + "/" + error.getErrorCode());
    }
}
