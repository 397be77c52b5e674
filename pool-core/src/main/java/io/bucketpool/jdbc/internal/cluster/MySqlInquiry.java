package io.bucketpool.jdbc.internal.cluster;

import static io.bucketpool.jdbc.internal.cluster.Rows.number;
import static io.bucketpool.jdbc.internal.cluster.Rows.text;
import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.NodeReport.Source;
import io.bucketpool.jdbc.internal.calls.Queries;
import io.bucketpool.jdbc.internal.cluster.MySqlSource.Found;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Asks MariaDB or MySQL, alone or in a Galera cluster or a replication group. Each driver can reach the other's server. */
final class MySqlInquiry implements Inquiry {
    private static final String VARIABLES = """
            version hostname port datadir server_id server_uuid read_only super_read_only innodb_read_only log_bin
            log_bin_basename gtid_mode gtid_slave_pos skip_replica_start replica_parallel_workers wsrep_on wsrep_reject_queries
            group_replication_group_name group_replication_single_primary_mode""";

    private static final String STATUS =
            "Uptime Com_reset Slave_running Slaves_running wsrep_ready wsrep_cluster_status wsrep_cluster_state_uuid";

    /** These spread one database over servers that all take writes. */
    private static final String DISTRIBUTED = "(?is).*(TiDB|Vitess|OceanBase|-cluster).*";

    private static final String WRITES_ANYWAY =
            "(?s)GRANT .*\\b(ALL PRIVILEGES|SUPER|READ_ONLY ADMIN|CONNECTION_ADMIN)\\b.* ON \\*\\.\\* .*";

    /** A function of the group's plugin will not run. */
    private static final int CANNOT_INITIALISE = 1123;

    /** Before MySQL 8.0.16, its name is taken for a stored function's. */
    private static final Set<Integer> NO_SUCH_FUNCTION = Set.of(1046, 1305, 1370);

    private final Connection connection;
    private final MySqlSource source;
    private @Nullable Boolean privileged;

    /** Selects those of the variables that the server has, which costs it a tenth of listing them. */
    private @Nullable String selection;

    MySqlInquiry(Connection connection, MySqlSource source, boolean thorough) {
        this.connection = connection;
        this.source = source;
        this.privileged = thorough ? null : true;
    }

    @Override
    public NodeReport ask() throws SQLException {
        Map<String, String> facts = variables();
        String server = Stream.of("hostname", "port", "datadir", "server_id", "server_uuid")
                .map(name -> text(facts, name))
                .collect(joining(" "))
                .strip();
        if (text(facts, "version").matches(DISTRIBUTED)) {
            return member(server, "distributed", false, isOn(facts, "read_only"));
        }
        facts.putAll(Rows.globals(connection, "STATUS", STATUS));
        // Percona's build has no global switch.
        if (isOn(facts, facts.containsKey("wsrep_on") ? "wsrep_on" : "wsrep_cluster_state_uuid")) {
            boolean healthy = isOn(facts, "wsrep_ready")
                    && text(facts, "wsrep_cluster_status").equals("Primary")
                    && text(facts, "wsrep_reject_queries").matches("|NONE");
            return member(server, text(facts, "wsrep_cluster_state_uuid"), !healthy, isOn(facts, "read_only"));
        }
        String group = text(facts, "group_replication_group_name");
        boolean cutOff = !group.isEmpty() && !isInTheMajority();
        if (cutOff || (!group.isEmpty() && !isOn(facts, "group_replication_single_primary_mode"))) {
            return member(server, group, cutOff, isOn(facts, "read_only"));
        }
        return alone(server, group, facts);
    }

    private Map<String, String> variables() throws SQLException {
        if (selection != null) {
            return Rows.of(connection, selection).get(0);
        }
        Map<String, String> listed = Rows.globals(connection, "VARIABLES", VARIABLES);
        selection = Stream.of(VARIABLES.split("\\s+"))
                .filter(listed::containsKey)
                .map(name -> "@@global." + name + " AS `" + name + "`")
                .collect(joining(", ", "SELECT ", ""));
        return listed;
    }

    /** A member that is read-only still gets all of its group's writes. */
    private NodeReport member(String server, String group, boolean cutOff, boolean readOnly) throws SQLException {
        return new NodeReport(
                server,
                0,
                group,
                cutOff,
                readOnly ? Source.CONNECTED : Source.NONE,
                readOnly,
                !readOnly || (!cutOff && isPrivileged()),
                0,
                History.UNTOLD,
                -1,
                "");
    }

    /** For a server that is in no group, or in one that elects a single primary. */
    private NodeReport alone(String server, String group, Map<String, String> facts) throws SQLException {
        // Aurora's readers set only this, and share the writer's storage.
        boolean reader = isOn(facts, "innodb_read_only");
        boolean readOnly = reader || isOn(facts, "read_only");
        Found found = reader || !group.isEmpty()
                ? new Found(readOnly ? Source.CONNECTED : Source.NONE, -1, "")
                : source.find(facts);
        boolean replica = found.source().replicates();
        boolean mariaDb = facts.containsKey("gtid_slave_pos");
        Map<String, String> row = Rows.of(
                        connection,
                        "SELECT UNIX_TIMESTAMP() AS clock, "
                                + (mariaDb
                                        ? "@@global.gtid_binlog_state AS logged, @@global.gtid_slave_pos AS replicated"
                                        : "@@global.gtid_executed AS logged"))
                .get(0);
        return new NodeReport(
                server,
                number(row, "clock") - number(facts, "uptime"),
                "",
                false,
                found.source(),
                readOnly,
                !readOnly || (!reader && !isOn(facts, "super_read_only") && isPrivileged()),
                number(facts, "com_reset"),
                reader ? History.UNTOLD : history(facts, row, group, replica),
                found.lag(),
                found.missingGrant());
    }

    private static History history(Map<String, String> facts, Map<String, String> row, String group, boolean replica) {
        if (row.containsKey("replicated")) {
            String writer = isOn(facts, "log_bin") ? text(facts, "server_id") : "";
            return Gtids.ofMariaDb(text(row, "logged"), text(row, "replicated"), writer, replica);
        } else if (!text(facts, "gtid_mode").equals("ON")) {
            return History.UNTOLD;
        }
        return group.isEmpty()
                ? Gtids.ofMySql(text(row, "logged"), text(facts, "server_uuid"), replica)
                : Gtids.ofMySql(text(row, "logged"), group, false);
    }

    /** The table of members needs a grant. This function needs none, and runs only on a member that is online in the majority. */
    private boolean isInTheMajority() throws SQLException {
        try {
            Queries.query(connection, "SELECT group_replication_get_communication_protocol()");
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() != CANNOT_INITIALISE && !NO_SUCH_FUNCTION.contains(e.getErrorCode())) {
                throw e;
            }
            return e.getErrorCode() != CANNOT_INITIALISE;
        }
    }

    private boolean isPrivileged() throws SQLException {
        if (privileged == null) {
            privileged = Rows.of(connection, "SHOW GRANTS").stream()
                    .flatMap(row -> row.values().stream())
                    .anyMatch(grant -> grant.matches(WRITES_ANYWAY));
        }
        return privileged;
    }

    /** Newer MariaDB has further words for {@code read_only}. */
    private static boolean isOn(Map<String, String> facts, String name) {
        return !text(facts, name).matches("|0|OFF");
    }
}
