package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Replication;
import java.sql.Connection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;

/** A pool with nodes in the server, before a real primary and its replica. */
@Tag("deep")
class ClusterIT extends Outside {
    @Test
    void aSwitchoverBehindADrainFailsNoTransactionAndEveryViewShowsIt() throws Exception {
        try (Replication cluster = Replication.ofPostgres(2)) {
            try (Connection primary = cluster.server(0).connect(Replication.DATABASE)) {
                primary.createStatement().execute("CREATE TABLE note (text varchar)");
            }
            Map<String, String> settings = Map.of(
                    "url",
                    cluster.url(),
                    "nodes",
                    cluster.nodes(),
                    "nodeRole",
                    "primary",
                    "xaDataSourceClass",
                    PGXADataSource.class.getName());
            server.install(List.of(stage.poolFile("cluster", settings))).requireSuccess();
            deployApplication();
            try (Crowd crowd = new Crowd(server, List.of("churn"), Collections.nCopies(4, "write/cluster/x"), 10)) {
                eventually().until(() -> crowd.served.get() > 20);

                assertThat(console("drain", "cluster", "--node", cluster.name(0)))
                        .contains("It is now empty");
                cluster.server(0).stop();
                cluster.promote(1);
                int before = crowd.served.get();
                eventually().until(() -> crowd.served.get() > before + 20);

                assertThat(crowd.failed).hasValue(0);
                assertThat(console("nodes", "cluster")).containsPattern(cluster.name(1) + " +serving +primary");
                assertThat(console("events", "cluster")).contains(cluster.name(1) + " is now the primary");
                assertThat(metricsPage()
                                .lines()
                                .filter(line ->
                                        line.startsWith("bucketpool_node_state") && line.matches(".* 1(\\.0)?")))
                        .hasSize(2)
                        .anyMatch(line -> line.contains(cluster.name(0)) && line.contains("drained"));
            } finally {
                server.remove("cluster").requireSuccess();
            }
        }
    }
}
