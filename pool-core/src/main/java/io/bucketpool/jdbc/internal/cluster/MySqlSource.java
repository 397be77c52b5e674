package io.bucketpool.jdbc.internal.cluster;

import static io.bucketpool.jdbc.internal.cluster.Rows.number;
import static io.bucketpool.jdbc.internal.cluster.Rows.text;
import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** Finds out whether a MariaDB or MySQL server replicates, which {@code read_only} does not show. */
final class MySqlSource {
    private static final int NEEDS_PRIVILEGE = 1227;
    private static final int SEVERAL_CHANNELS = 3079;

    private final Connection connection;
    private final LogNames logNames;

    private boolean mayList;

    /** The lag is in milliseconds, or -1. */
    record Found(Source source, long lag, String missingGrant) {}

    MySqlSource(Connection connection, LogNames logNames, boolean thorough) {
        this.connection = connection;
        this.logNames = logNames;
        this.mayList = thorough;
    }

    /** Asks, given the server's variables and status figures. */
    Found find(Map<String, String> facts) throws SQLException {
        boolean mariaDb = facts.containsKey("slaves_running");
        // MySQL's present words came in the same release as this variable, and its old ones have since gone.
        boolean newWords = facts.containsKey("skip_replica_start") && !mariaDb;
        logNames.hear(text(facts, "log_bin_basename").replaceAll(".*[/\\\\]", ""));
        if (mayList) {
            try {
                return listed(Rows.of(
                        connection,
                        mariaDb ? "SHOW ALL SLAVES STATUS" : newWords ? "SHOW REPLICA STATUS" : "SHOW SLAVE STATUS"));
            } catch (SQLException e) {
                if (e.getErrorCode() != NEEDS_PRIVILEGE) {
                    throw e;
                }
                mayList = false;
            }
        }
        if (mariaDb) {
            // "Slave_running" is off as soon as the source is lost, and knows only the unnamed source.
            Source running = text(facts, "slave_running").equals("ON") ? Source.CONNECTED : Source.LOST;
            return new Found(number(facts, "slaves_running") > 0 ? running : Source.UNKNOWN, -1, "SLAVE MONITOR");
        }
        boolean applies = isApplying(facts.containsKey("replica_parallel_workers"));
        return new Found(applies ? Source.APPLYING : Source.UNKNOWN, -1, "REPLICATION CLIENT");
    }

    private static Found listed(List<Map<String, String>> channels) {
        Source source = channels.isEmpty() ? Source.NONE : Source.STOPPED;
        long lag = -1;
        for (Map<String, String> channel : channels) {
            String receiver = text(channel, "slave_io_running") + text(channel, "replica_io_running");
            String applier = text(channel, "slave_sql_running") + text(channel, "replica_sql_running");
            String behind = text(channel, "seconds_behind_master") + text(channel, "seconds_behind_source");
            if (receiver.equals("Yes") && applier.equals("Yes")) {
                source = Source.CONNECTED;
            } else if (source != Source.CONNECTED && !(receiver + applier).equals("NoNo")) {
                source = Source.LOST;
            }
            lag = behind.isEmpty() ? lag : Math.max(lag, Long.parseLong(behind) * 1_000);
        }
        return new Found(source, lag, "");
    }

    /** Anyone may wait for a position in the source's log. That gives null unless the applier runs and the name is right. */
    private boolean isApplying(boolean newWords) throws SQLException {
        String waits = logNames.all().stream()
                .map(name -> (newWords ? "SOURCE" : "MASTER") + "_POS_WAIT('" + name + ".000000', 0, 0.001), ")
                .collect(joining());
        try {
            return Queries.query(connection, "SELECT COALESCE(" + waits + "NULL)") != null;
        } catch (SQLException e) {
            if (e.getErrorCode() != SEVERAL_CHANNELS) {
                throw e;
            }
            return true;
        }
    }
}
