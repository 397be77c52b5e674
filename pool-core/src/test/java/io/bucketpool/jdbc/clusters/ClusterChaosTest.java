package io.bucketpool.jdbc.clusters;

import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import java.nio.file.Path;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Real clusters of three nodes go through {@link Chaos}. The pool's user may see how a node replicates for one seed in four. To repeat a run, or to try others and see their steps, give
 * {@code -Dchaos=SETUP:SEED:ROUNDS}, or several of those with commas between them.
 */
@Timeout(1_800)
@AtEveryDepth
class ClusterChaosTest {
    private static final String CHOSEN = System.getProperty("chaos", "");
    private static final Set<Setup> IN_CI = Set.of(Setup.POSTGRESQL, Setup.MARIADB);

    static Stream<Arguments> runs() {
        if (!CHOSEN.isEmpty()) {
            return Stream.of(CHOSEN.split(","))
                    .map(run -> run.split(":"))
                    .map(run -> arguments(Setup.valueOf(run[0]), Long.valueOf(run[1]), Integer.valueOf(run[2])));
        }
        Stream<Arguments> sample = Stream.of(
                arguments(Setup.POSTGRESQL, 1L, 2),
                arguments(Setup.MARIADB_STOCK, 2L, 2),
                arguments(Setup.MYSQL, 3L, 1));
        Stream<Arguments> longer = Stream.of(Setup.values())
                .filter(setup -> (IN_CI.contains(setup) ? Depth.DEEP : Depth.EXHAUSTIVE).isChosen())
                .map(setup -> arguments(setup, 100L + setup.ordinal(), 6));
        return Depth.USUAL.isChosen() ? Stream.concat(sample, longer) : longer;
    }

    @ParameterizedTest(name = "{0}:{1}:{2}")
    @MethodSource("runs")
    void writesReachTheTruePrimaryAndNoOtherNode(Setup setup, long seed, int rounds, @TempDir Path folder)
            throws Exception {
        try (Replication cluster = Replication.of(setup, 3);
                Shop shop = new Shop(cluster)) {
            if (seed % 4 == 0) {
                cluster.grantMonitoring();
            }
            shop.open(
                    "nodeRole",
                    "primary",
                    "tuningFile",
                    folder.resolve("tuning").toString());
            try (NumberedWrites writes = new NumberedWrites(shop, 0)) {
                Chaos chaos = new Chaos(setup, cluster, shop, writes, seed);
                String run = "-Dchaos=%s:%s:%s".formatted(setup, seed, rounds);
                try {
                    chaos.run(rounds);
                    writes.assertKeptBy(cluster);
                } catch (Exception | AssertionError e) {
                    throw new AssertionError(run + " failed after these steps:\n" + chaos.steps(), e);
                }
                if (!CHOSEN.isEmpty()) {
                    System.out.println(run + " passed these steps:\n" + chaos.steps());
                }
            }
        }
    }
}
