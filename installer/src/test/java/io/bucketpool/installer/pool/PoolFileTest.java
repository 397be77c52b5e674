package io.bucketpool.installer.pool;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoolFileTest {
    @ParameterizedTest
    @ValueSource(strings = {"/not/mounted/yet", "${env.NODES_FILE}"})
    void aFileOfNodesIsLeftForTheServerToReadAndDecidesWhereBranchesAre(String path) {
        PoolFile pool = PoolFile.of(
                "orders.properties",
                null,
                Map.of(
                        "poolName",
                        "orders",
                        "url",
                        "jdbc:postgresql://{node}/a",
                        "nodesFile",
                        path,
                        "nodeRole",
                        "replica"));

        assertThat(pool.trialSettings()).containsEntry("nodesFile", path);
        assertThat(pool.recoversAs(pool.with("nodesFile", "/other"))).isFalse();
    }
}
