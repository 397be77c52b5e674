package io.bucketpool.testing;

import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;

/** Stock MariaDB servers, which have no binary log and know nothing of each other. */
public final class Strangers extends Cluster {
    private final List<MariaDb> servers;

    public Strangers(int nodes) throws SQLException {
        servers = Stream.generate(MariaDb::new).limit(nodes).toList();
        MySqlFamily.launchAll(servers);
        for (int node = 0; node < nodes; node++) {
            createShop(node, "id int");
        }
    }

    @Override
    List<MariaDb> servers() {
        return servers;
    }
}
