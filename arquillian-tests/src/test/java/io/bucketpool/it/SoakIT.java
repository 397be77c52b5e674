package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.PoolControls;
import io.bucketpool.testing.FaultSchedule;
import io.bucketpool.testing.Relay;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;

/**
 * A local pool and an XA one under load, live changes, and a failing database and network.
 */
@Tag("soak")
class SoakIT extends Outside {
    private static final Duration LENGTH = Duration.ofSeconds(Long.getLong("soak.seconds", 600));
    private static final List<String> POOLS = List.of("soak", "soakXa");
    private static final long MEGABYTE = 1 << 20;

    /** Own bytes are those of the pool's and the driver's objects. */
    private record Footprint(long heapBytes, long ownBytes, long threads) {}

    /** Their relay has gone, and recovery would wait for it. */
    @AfterEach
    void remove() {
        disconnect();
        server.remove("soak", "soakXa", "--force").requireSuccess();
    }

    @Test
    void itEndsWithNoLostSlotNoGrowthAndTheDatabasesCount() throws Exception {
        try (Relay relay = Relay.to(stage.postgres().port())) {
            install(relay);
            FaultSchedule faults = new FaultSchedule(stage.postgres(), "soak", relay, Duration.ofSeconds(5), 5);

            // The first part warms the server up, so that the second must add nothing.
            Footprint before = endure(faults, LENGTH.dividedBy(4));
            Footprint after = endure(faults, LENGTH.minus(LENGTH.dividedBy(4)));

            System.out.println(before + " became " + after);
            assertThat(after.ownBytes()).isLessThan(before.ownBytes() * 3 / 2);
            assertThat(after.heapBytes()).isLessThan(before.heapBytes() + 2 * MEGABYTE);
            // The server's own thread pools grow and shrink by a few.
            assertThat(after.threads()).isLessThanOrEqualTo(before.threads() + 10);
        }
    }

    private void install(Relay relay) {
        stage.createDatabase("soak");
        Map<String, String> local =
                Map.of("url", stage.postgres().url(relay.port(), "soak"), "borrowTimeoutMillis", "3000");
        Map<String, String> xa = new HashMap<>(local);
        xa.put("xaDataSourceClass", PGXADataSource.class.getName());
        server.install(List.of(stage.poolFile("soak", local), stage.poolFile("soakXa", xa)))
                .requireSuccess();
        deployApplication();
    }

    private Footprint endure(FaultSchedule faults, Duration length) throws Exception {
        List<String> requests = POOLS.stream()
                .flatMap(pool -> Collections.nCopies(6, "write/" + pool + "/soak").stream())
                .toList();
        try (Crowd crowd = new Crowd(server, POOLS, requests, 150)) {
            System.out.println(faults.run(length) + ": " + crowd);
            assertThat(crowd.served).hasPositiveValue();
            assertThat(crowd.changes).hasPositiveValue();
        }
        for (String name : POOLS) {
            PoolControls pool = pool(name);
            eventually().until(() -> pool.count("InUse") == 0);
            pool.call("configure", "bucketSize=4, maxPoolSize=16, borrowTimeoutMillis=30000");
            assertThat(call("fill/" + name + "/16")).isEqualTo("16");
            pool.call("configure", "borrowTimeoutMillis=3000");
            pool.call("defragment");
        }
        eventually()
                .until(() -> stage.postgres().sessions("soak")
                        == pool("soak").count("Open") + pool("soakXa").count("Open"));
        return footprint();
    }

    private Footprint footprint() throws IOException, JMException {
        // Idle workers end by themselves, but WildFly's recovery has errands for a few every three seconds.
        eventually()
                .pollInterval(Duration.ofMillis(700))
                .untilAsserted(() -> assertThat(threads())
                        .filteredOn(SoakIT::isWorker)
                        .allMatch(stack -> stack.contains("ThreadPoolExecutor.getTask"), "is idle"));
        MemoryMXBean memory = ManagementFactory.getPlatformMXBean(mbeans(), MemoryMXBean.class);
        memory.gc();
        return new Footprint(
                memory.getHeapMemoryUsage().getUsed(),
                diagnose("gcClassHistogram")
                        .lines()
                        .filter(line -> line.contains("io.bucketpool.") || line.contains("org.postgresql."))
                        .mapToLong(line -> Long.parseLong(line.strip().split(" +")[2]))
                        .sum(),
                threads().stream().filter(stack -> !isWorker(stack)).count());
    }

    /** The stack of each. */
    private List<String> threads() throws IOException, JMException {
        return Stream.of(diagnose("threadPrint").split("\n\n"))
                .filter(stack -> stack.startsWith("\""))
                .toList();
    }

    private static boolean isWorker(String stack) {
        return stack.startsWith("\"bucketpool-worker\"");
    }
}
