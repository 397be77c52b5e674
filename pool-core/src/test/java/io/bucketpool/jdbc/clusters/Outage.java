package io.bucketpool.jdbc.clusters;

import io.bucketpool.testing.Replication;
import java.sql.SQLException;

/** The ways in which a pool loses a node. A primary is writable again at the end of each. */
enum Outage {
    CUT,
    SILENCE,
    STALL,
    KILL,
    SHUTDOWN,
    /** Only for a primary. */
    FENCE;

    void begin(Replication cluster, Shop shop, int node) throws SQLException {
        switch (this) {
            case CUT -> shop.cut(node);
            case SILENCE -> shop.silence(node);
            case STALL -> cluster.server(node).stall();
            case KILL -> cluster.server(node).crash();
            case SHUTDOWN -> cluster.server(node).stop();
            case FENCE -> cluster.fence(node);
        }
    }

    void end(Replication cluster, Shop shop, int node) throws SQLException {
        switch (this) {
            case CUT, SILENCE -> shop.heal(node);
            case STALL -> cluster.server(node).wake();
            case KILL, SHUTDOWN -> cluster.server(node).start();
            case FENCE -> cluster.unfence(node);
        }
    }
}
