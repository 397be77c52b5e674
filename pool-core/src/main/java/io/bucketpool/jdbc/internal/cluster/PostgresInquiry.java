package io.bucketpool.jdbc.internal.cluster;

import static io.bucketpool.jdbc.internal.cluster.Rows.number;
import static io.bucketpool.jdbc.internal.cluster.Rows.text;

import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.jdbc.internal.calls.Queries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Asks in one statement, since a proxy may send the next to another server. */
final class PostgresInquiry implements Inquiry {
    private static final String ANY = "SELECT current_setting('transaction_read_only') AS read_only, version()";

    private static final String ROLE = ANY + """
            , pg_is_in_recovery()::int AS standby,
            (extract(epoch FROM pg_postmaster_start_time()) * 1000000)::bigint AS started""";

    /** A standby's control file lags, and its receiver shows the timeline only to a monitoring role. */
    private static final String HISTORY = ROLE + """
            , (SELECT system_identifier FROM pg_control_system()) AS system,
            CASE WHEN pg_is_in_recovery() THEN greatest((SELECT timeline_id FROM pg_control_checkpoint()),
              (SELECT min_recovery_end_timeline FROM pg_control_recovery()), (SELECT received_tli FROM pg_stat_wal_receiver))
              ELSE ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int END AS timeline,
            CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END - '0/0' AS applied,
            CASE WHEN pg_is_in_recovery() THEN pg_last_wal_receive_lsn() - '0/0' END AS received,
            (SELECT count(*) FROM pg_stat_wal_receiver) AS receivers""";

    /** Aurora refuses the first of these, and other databases that speak the protocol may refuse the second. */
    private static final List<String> QUESTIONS = List.of(HISTORY, ROLE, ANY);

    /** A function is missing, forbidden or unsupported, or needs a setting. */
    private static final String REFUSAL = "(42|0A|55|XX)...";

    /** These spread one database over servers that all take writes. */
    private static final String DISTRIBUTED = "(?s).*(CockroachDB|-YB-).*";

    /** A default from one of these belongs to the pool's login, and says nothing of the server. */
    private static final Set<String> OWN_DEFAULTS = Set.of("user", "database user", "client", "session");

    private static final long PAGE = 8_192;
    private static final long LARGE_RECORD = 8 * PAGE;

    private final Connection connection;
    private int question;

    PostgresInquiry(Connection connection) {
        this.connection = connection;
    }

    @Override
    public NodeReport ask() throws SQLException {
        Map<String, String> row = answer();
        boolean standby = number(row, "standby") > 0;
        boolean readOnly = standby || (!text(row, "read_only").equals("off") && isFenced());
        if (!row.containsKey("started") || text(row, "version").matches(DISTRIBUTED)) {
            String group = "distributed";
            return new NodeReport(group, 0, group, false, Source.NONE, readOnly, !readOnly, 0, History.UNTOLD, -1, "");
        }
        Source source = !standby ? Source.NONE : text(row, "receivers").equals("0") ? Source.LOST : Source.CONNECTED;
        return NodeReport.of(text(row, "started"), source, readOnly, history(row));
    }

    private Map<String, String> answer() throws SQLException {
        while (true) {
            try {
                return Rows.of(connection, QUESTIONS.get(question)).get(0);
            } catch (SQLException e) {
                if (question == QUESTIONS.size() - 1
                        || !String.valueOf(e.getSQLState()).matches(REFUSAL)) {
                    throw e;
                }
                question++;
            }
        }
    }

    private boolean isFenced() throws SQLException {
        String source = Queries.query(
                connection, "SELECT source FROM pg_settings WHERE name = 'default_transaction_read_only'");
        return source == null || !OWN_DEFAULTS.contains(source);
    }

    private static History history(Map<String, String> row) {
        long timeline = number(row, "timeline");
        if (timeline == 0) {
            return History.UNTOLD;
        }
        long replayed = number(row, "applied");
        long offered = Math.max(replayed, number(row, "received"));
        // A primary may send whole pages and keep the end of a record for seconds. A standby can go no further then.
        long applied = offered % PAGE == 0 && offered - replayed < LARGE_RECORD ? offered : replayed;
        return new History(
                text(row, "system"),
                timeline,
                Map.of("wal", applied),
                Map.of("wal", offered),
                Map.of(),
                "",
                false,
                Long.toString(timeline));
    }
}
