package io.bucketpool.jdbc.internal.transaction;

import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Objects;

/** Waits for a MariaDB or MySQL replica to catch up with its primary. It needs no grant. */
public final class ReplicaCatchUp {
    private ReplicaCatchUp() {}

    /** All that a primary has done so far, or an empty string if it keeps no GTIDs. */
    public static String position(Connection primary) throws SQLException {
        String sql = Queries.isMariaDb(primary)
                ? "SELECT @@gtid_binlog_pos"
                : "SELECT IF(@@gtid_mode = 'ON', @@global.gtid_executed, '')";
        return Objects.toString(Queries.query(primary, sql), "");
    }

    /** Waits for up to two seconds. False also if there is no telling. */
    public static boolean awaitReplayed(Connection replica, String position) throws SQLException {
        if (position.isEmpty()) {
            return false;
        }
        String sql = Queries.isMariaDb(replica)
                ? "SELECT MASTER_GTID_WAIT(?, 2)"
                : "SELECT WAIT_FOR_EXECUTED_GTID_SET(?, 2)";
        try (PreparedStatement wait = replica.prepareStatement(sql)) {
            wait.setString(1, position);
            try (ResultSet result = wait.executeQuery()) {
                return result.next() && "0".equals(result.getString(1));
            }
        }
    }

    /** Makes each later statement wait until a member of a MySQL replication group has applied all that the group has agreed. */
    public static void keepUpWithGroup(Connection member) throws SQLException {
        if (Queries.query(member, "SHOW GLOBAL VARIABLES LIKE 'group_replication_group_name'") != null) {
            Queries.execute(member, "SET SESSION group_replication_consistency = 'BEFORE'");
        }
    }
}
