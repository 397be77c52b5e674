package io.bucketpool.jdbc.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LogNamesTest {
    @Test
    void theLogsOfPresentNodesAreKnownHoweverManyHaveBeenReplaced() {
        LogNames names = new LogNames();
        for (int replica = 0; replica < 200; replica++) {
            names.hear("primary-bin");
            names.hear("replica" + replica + "-bin");
        }
        names.hear("it's-bin");

        assertThat(names.all()).hasSize(64).endsWith("primary-bin", "replica199-bin");
    }
}
