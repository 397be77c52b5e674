package io.bucketpool.testing;

import static java.util.stream.Collectors.joining;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** MariaDB servers in a Galera cluster, which all take writes. */
public final class Galera extends Cluster {
    private final List<MariaDb> servers;

    /** Without the programs the calling test is skipped, or fails when CI=true. */
    public Galera(int nodes) throws SQLException {
        Path library = Prerequisite.file(
                Path.of("/usr/lib/galera/libgalera_smm.so"),
                "Galera is not installed (on Debian: apt-get install galera-4)");
        Prerequisite.onThePath("rsync", "Galera needs rsync (on Debian: apt-get install rsync)");
        Prerequisite.onThePath("lsof", "Galera needs lsof (on Debian: apt-get install lsof)");
        List<String> addresses =
                IntStream.range(0, nodes).mapToObj(node -> freeAddress()).toList();
        servers = addresses.stream()
                .map(address -> define(library, address, addresses))
                .toList();
        MySqlFamily.createAll(servers);
        servers.get(0).startNextWith("--wsrep-new-cluster");
        for (int node = 0; node < nodes; node++) {
            servers.get(node).start();
            awaitSynced(node);
        }
        servers.get(0).startNextWith();
        createShopOnEveryMember();
    }

    /** Each address is given, since Galera and its rsync would otherwise listen on every interface. */
    private static MariaDb define(Path library, String address, List<String> all) {
        return new MariaDb(
                "--binlog-format=ROW",
                "--wsrep-on=ON",
                "--wsrep-provider=" + library,
                "--wsrep-cluster-address=" + all.stream().collect(joining(",", "gcomm://", "")),
                "--wsrep-node-address=" + address,
                "--wsrep-sst-method=rsync",
                "--wsrep-sst-receive-address=" + freeAddress(),
                "--wsrep-provider-options=gmcast.listen_addr=tcp://%s;ist.recv_addr=%2$s;ist.recv_bind=%2$s;"
                                .formatted(address, freeAddress())
                        + "gcache.size=16M;evs.suspect_timeout=PT3S");
    }

    private static String freeAddress() {
        return DatabaseServer.HOST + ":" + FreePort.take();
    }

    @Override
    List<MariaDb> servers() {
        return servers;
    }

    /** Cuts a member from the others. Its clients still reach it. */
    public void cutOff(int node) throws SQLException {
        servers.get(node).execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=1'");
    }

    /** Undoes {@link #cutOff}, and returns when the member has caught up. */
    public void reunite(int node) throws SQLException {
        servers.get(node).execute("SET GLOBAL wsrep_provider_options = 'gmcast.isolate=0'");
        awaitSynced(node);
    }

    private void awaitSynced(int node) {
        await().atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .until(() -> servers.get(node)
                        .ask(
                                "SELECT variable_value FROM information_schema.global_status WHERE variable_name = ?",
                                "wsrep_local_state_comment")
                        .contains("Synced"));
    }
}
