package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Replication;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.xa.PGXADataSource;

/** An XA pool in a server moves from one database to another, by its file of nodes. */
@Tag("exhaustive")
class NodesFileIT extends Outside {
    /** In the form that PostgreSQL's driver gives to a branch's id. */
    private static final String BRANCH = "'1_Zm9yZWlnbg==_b25l'";

    @Test
    void noRequestFailsAndABranchOnTheFormerNodeKeepsThePoolFromBeingRemoved(@TempDir Path folder) throws Exception {
        try (Replication cluster = Replication.ofPostgres(2)) {
            cluster.promote(1);
            cluster.execute(0, "BEGIN", "INSERT INTO item VALUES (1)", "PREPARE TRANSACTION " + BRANCH);
            Path nodes = Files.writeString(folder.resolve("nodes"), cluster.name(0));
            Map<String, String> settings = Map.of(
                    "url", cluster.url(),
                    "nodesFile", nodes.toString(),
                    "nodeRole", "any",
                    "xaDataSourceClass", PGXADataSource.class.getName());
            server.install(List.of(stage.poolFile("moving", settings))).requireSuccess();
            deployApplication();

            try (Crowd crowd = new Crowd(server, List.of("churn"), Collections.nCopies(4, "query/moving"), 10)) {
                eventually().until(() -> crowd.served.get() > 20);
                Files.writeString(nodes, cluster.name(1));
                eventually()
                        .until(() -> console("nodes", "moving")
                                .replaceAll("\\s+", " ")
                                .contains("holds an XA branch"));
                int before = crowd.served.get();
                eventually().until(() -> crowd.served.get() > before + 20);
                assertThat(crowd.failed).hasValue(0);
            }

            assertThat(server.remove("moving").output()).contains("XA branches in doubt in the database: 1");
            cluster.execute(0, "ROLLBACK PREPARED " + BRANCH);
            eventually().until(() -> !console("nodes", "moving").contains(cluster.name(0)));
            server.remove("moving").requireSuccess();
        }
    }
}
