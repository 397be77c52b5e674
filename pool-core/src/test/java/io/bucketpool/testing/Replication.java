package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.awaitility.core.ConditionTimeoutException;

/**
 * A primary and its replicas, and what an operator does to them. Node 0 is the primary at first. A primary that is
 * stopped or crashes comes back writable when it is started, whatever has become of the others.
 */
public abstract class Replication extends Cluster {
    private final List<Relay> links = new ArrayList<>();

    /**
     * The database, and how its replicas are set up. A stock replica takes writes, since nobody has set {@code read_only}.
     * One with no GTIDs follows its primary by file and position.
     */
    public enum Setup {
        POSTGRESQL,
        MARIADB,
        MARIADB_STOCK,
        MARIADB_STOCK_NO_GTIDS,
        MYSQL,
        MYSQL_NO_GTIDS,
        MYSQL_STOCK,
        MYSQL_STOCK_NO_GTIDS;

        public boolean isMariaDb() {
            return name().startsWith("MARIADB");
        }

        public boolean isStock() {
            return name().contains("STOCK");
        }

        public boolean hasGtids() {
            return !name().endsWith("NO_GTIDS");
        }
    }

    public static Replication of(Setup setup, int nodes) throws SQLException {
        return setup == Setup.POSTGRESQL ? new WalReplication(nodes) : new BinlogReplication(setup, nodes);
    }

    public static Replication ofPostgres(int nodes) throws SQLException {
        return of(Setup.POSTGRESQL, nodes);
    }

    public static Replication ofMariaDb(int nodes) throws SQLException {
        return of(Setup.MARIADB, nodes);
    }

    /** Gives the shop's user the grant that shows how a node replicates. PostgreSQL needs none. Node 0 must be the primary. */
    public void grantMonitoring() throws SQLException {}

    /** Makes a replica a primary, also after a restart. On MariaDB and MySQL it still remembers its source. */
    public abstract void promote(int node) throws SQLException;

    /** As {@link #promote}, with {@code RESET REPLICA ALL} where there is such a thing. */
    public abstract void promoteAndReset(int node) throws SQLException;

    /** Makes a primary refuse writes, and leaves its sessions open. A restart undoes it, except on PostgreSQL. */
    public abstract void fence(int node) throws SQLException;

    public abstract void unfence(int node) throws SQLException;

    /** Makes a replica stop applying what it receives. */
    public abstract void pause(int node) throws SQLException;

    /** Makes a replica stop receiving too, as for a backup. */
    public abstract void stopReplicating(int node) throws SQLException;

    /** Undoes {@link #pause} and {@link #stopReplicating}. */
    public abstract void resume(int node) throws SQLException;

    /**
     * Points a replica at a primary, and keeps its data. On MariaDB and MySQL that is STOP, RESET ALL, CHANGE and START. It
     * must not be ahead of that primary.
     */
    public void follow(int node, int primary) throws SQLException {
        follow(node, primary, server(primary).port());
    }

    /** Replaces a running node's data with a copy of the primary's, and makes it a replica of that. */
    public abstract void rejoin(int node, int primary) throws SQLException;

    /** As {@link #follow}, through a relay with which the replica can be cut from its primary. */
    public Relay link(int node, int primary) throws SQLException {
        Relay link = Relay.to(server(primary).port());
        links.add(link);
        follow(node, primary, link.port());
        await().atMost(Duration.ofMinutes(1)).until(() -> link.accepted() > 0);
        return link;
    }

    /** Returns when a replica has every row that the primary has now. */
    public void awaitCaughtUp(int node, int primary) throws SQLException {
        if (!catchesUp(node, primary, Duration.ofMinutes(1))) {
            throw new IllegalStateException("Node " + node + " does not catch up with node " + primary);
        }
    }

    public boolean catchesUp(int node, int primary, Duration within) throws SQLException {
        List<Integer> rows = rows(primary);
        try {
            await().atMost(within).ignoreExceptions().until(() -> {
                List<Integer> copy = rows(node);
                return copy.size() >= rows.size() && new HashSet<>(copy).containsAll(rows);
            });
            return true;
        } catch (ConditionTimeoutException e) {
            return false;
        }
    }

    abstract void follow(int node, int primary, int port) throws SQLException;

    @Override
    public void close() {
        super.close();
        try {
            for (Relay link : links) {
                link.close();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
