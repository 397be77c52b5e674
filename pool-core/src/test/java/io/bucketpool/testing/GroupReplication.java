package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/**
 * MySQL servers in Group Replication. Where there is a single primary, it is node 0 at first.
 *
 * <p>The members talk through their ordinary ports, since the port of the usual way listens on every interface. MySQL 9.6
 * then often crashes when a member finds that the others have dropped it. So to part a group, stall members and leave them so.
 */
public final class GroupReplication extends Cluster {
    private final List<MySql> servers;

    public GroupReplication(int nodes, boolean singlePrimary) throws SQLException {
        UUID group = UUID.randomUUID();
        servers = IntStream.range(0, nodes)
                .mapToObj(node -> define(node, group, singlePrimary))
                .toList();
        MySqlFamily.launchAll(servers);
        for (int node = 0; node < nodes; node++) {
            join(node);
        }
        createShopOnEveryMember();
    }

    private static MySql define(int node, UUID group, boolean singlePrimary) {
        return new MySql(
                "--server-id=" + (node + 1),
                "--log-bin=binary",
                "--relay-log=relay",
                "--sync-binlog=0",
                "--log-replica-updates=ON",
                "--gtid-mode=ON",
                "--enforce-gtid-consistency=ON",
                "--performance-schema=ON",
                "--report-host=" + DatabaseServer.HOST,
                "--plugin-load-add=group_replication.so",
                "--group-replication-group-name=" + group,
                "--group-replication-start-on-boot=OFF",
                "--group-replication-communication-stack=MYSQL",
                "--group-replication-recovery-get-public-key=ON",
                "--group-replication-member-expel-timeout=0",
                "--group-replication-single-primary-mode=" + (singlePrimary ? "ON" : "OFF"));
    }

    private void join(int node) throws SQLException {
        MySql server = servers.get(node);
        server.execute(
                "SET sql_log_bin = 0",
                "CREATE USER member IDENTIFIED BY '%s'".formatted(password()),
                "GRANT REPLICATION SLAVE, CONNECTION_ADMIN, GROUP_REPLICATION_STREAM ON *.* TO member");
        server.execute(
                "SET GLOBAL group_replication_local_address = '%s'".formatted(name(node)),
                "SET GLOBAL group_replication_group_seeds = '%s'".formatted(name(0)),
                "CHANGE REPLICATION SOURCE TO SOURCE_USER = 'member', SOURCE_PASSWORD = '%s'".formatted(password())
                        + " FOR CHANNEL 'group_replication_recovery'",
                "SET GLOBAL group_replication_bootstrap_group = " + (node == 0 ? "ON" : "OFF"),
                "START GROUP_REPLICATION",
                "SET GLOBAL group_replication_bootstrap_group = OFF");
        await().atMost(Duration.ofMinutes(1))
                .until(() -> members(node, "ONLINE").size() == node + 1);
    }

    @Override
    List<MySql> servers() {
        return servers;
    }

    /** Hands the part of the single primary to this member, as an operator does before work on the present one. */
    public void makePrimary(int node) throws SQLException {
        servers.get(node).execute("SELECT group_replication_set_as_primary(@@server_uuid)");
    }

    /** Makes a member leave in good order. */
    public void leave(int node) throws SQLException {
        servers.get(node).execute("STOP GROUP_REPLICATION");
    }

    /** Which member the others elect when they lose their primary. */
    public void favour(int node) throws SQLException {
        servers.get(node).execute("SET GLOBAL group_replication_member_weight = 90");
    }

    private List<String> members(int node, String state) throws SQLException {
        return servers.get(node)
                .ask(
                        "SELECT member_port FROM performance_schema.replication_group_members WHERE member_state = ?",
                        state);
    }
}
