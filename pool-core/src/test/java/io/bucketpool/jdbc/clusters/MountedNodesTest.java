package io.bucketpool.jdbc.clusters;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.metrics.internal.Metric;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.metrics.internal.Publication;
import io.bucketpool.testing.Replication.Setup;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Pools;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.DoubleSupplier;
import javax.management.MBeanServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A {@code nodesFile} that is mounted as Kubernetes mounts a ConfigMap, before real servers under load. */
class MountedNodesTest extends ClusterFixture {
    private final MBeanServer mbeans = ManagementFactory.getPlatformMBeanServer();
    private final Map<Metric, DoubleSupplier> series = new ConcurrentHashMap<>();
    private final Set<Integer> reached = ConcurrentHashMap.newKeySet();

    @TempDir
    private Path volume;

    @Test
    void everyNodeIsReplacedWithNoFailedRequestAndEachViewFollows() throws Exception {
        launch(Setup.POSTGRESQL, 2);
        mount(shop.names(0));
        Path file = Files.createSymbolicLink(volume.resolve("nodes"), Path.of("..data/nodes"));
        shop.open("nodes", "", "nodesFile", file.toString(), "readOnly", "true");
        JdbcPool pool = shop.pool();
        String name = pool.pool().name();
        Publication metrics = Publication.of(pool.pool(), new PoolMetrics(pool.pool()), (metric, value) -> {
            series.put(metric, value);
            return () -> series.remove(metric);
        });
        Load load = new Load(pool, 8, 10, handle -> reached.add(shop.nodeOf(handle)));
        try (metrics;
                load) {
            load.awaitMore(20);
            assertThat(reached).containsExactly(0);
            assertThat(series.keySet()).anyMatch(metric -> metric.labels().containsValue(shop.names(0)));

            mount("127.0.0.1:54x");
            patiently()
                    .untilAsserted(() -> assertThat(mbeans.getAttribute(Pools.mbean(pool), "NodesProblem"))
                            .asString()
                            .contains("nodesFile=", "127.0.0.1:54x"));

            mount(shop.names(1));
            patiently().untilAsserted(() -> {
                assertThat(mbeans.isRegistered(MBeanNames.node(name, shop.names(0))))
                        .isFalse();
                assertThat(series.keySet()).noneMatch(metric -> metric.labels().containsValue(shop.names(0)));
                assertThat(borrowsOf(shop.names(1))).isPositive();
                assertThat(mbeans.getAttribute(MBeanNames.node(name, shop.names(1)), "State"))
                        .isEqualTo("SERVING");
            });
            shop.cut(0);
            load.awaitMore(50);
        }
        assertThat(reached).contains(1);
        assertThat(load.failedBorrows.get() + load.failedWork.get()).isZero();
        assertThat(series).isEmpty();
    }

    private double borrowsOf(String node) {
        return series.entrySet().stream()
                .filter(one -> one.getKey().name().equals("bucketpool.node.borrows")
                        && one.getKey().labels().containsValue(node))
                .mapToDouble(one -> one.getValue().getAsDouble())
                .sum();
    }

    /** Writes a new folder, renames a link to it over the old link, and deletes the old folder. */
    private void mount(String nodes) throws IOException {
        Path data = volume.resolve("..data");
        Path old = Files.exists(data) ? data.toRealPath() : null;
        Path fresh = Files.createTempDirectory(volume, "..");
        Files.writeString(fresh.resolve("nodes"), nodes + "\n");
        Files.move(Files.createSymbolicLink(volume.resolve("..data_tmp"), fresh.getFileName()), data, ATOMIC_MOVE);
        if (old != null) {
            Files.delete(old.resolve("nodes"));
            Files.delete(old);
        }
    }
}
