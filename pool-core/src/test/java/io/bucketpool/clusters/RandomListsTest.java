package io.bucketpool.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Seeded runs of changes to {@code nodesFile} and switchovers, under load. No request may fail, and no limit be passed. */
@AtEveryDepth
class RandomListsTest extends SimulatedReplication {
    private static final int STEPS = 10;
    private static final int LIMIT = 14;

    private final List<String> steps = new ArrayList<>();

    static Stream<Arguments> runs() {
        return Stream.of(Wanted.values())
                .flatMap(wanted -> Depth.seeds(1, 2, 100).mapToObj(seed -> Arguments.of(wanted, seed)));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void everyRequestIsServed(Wanted wanted, int seed) {
        Random random = new Random(new Random(seed).nextLong() + wanted.ordinal());
        role = wanted;
        settings = "borrowTimeoutMillis=10s connectionLimit=" + LIMIT
                + (wanted == Wanted.PRIMARY && random.nextBoolean() ? " sharedLimit=6" : "");
        replicate(Kind.POSTGRESQL);
        FakeReplication primary = first;
        list("a b c");
        startPool();
        load(10);
        for (int step = 0; step < STEPS; step++) {
            List<String> names = new ArrayList<>(List.of("a", "a2", "b", "b2", "c", "c2"));
            Collections.shuffle(names, random);
            List<String> listed = names.subList(0, random.nextInt(4));
            steps.add(time.millis() + " " + listed);
            list(String.join(" ", listed));
            pass(random.nextInt(8_000));
            FakeReplication next =
                    listed.isEmpty() ? primary : servers.get(listed.get(0).charAt(0) - 'a');
            if (random.nextInt(3) == 0 && !next.equals(primary)) {
                pass(3_000);
                switchOver(primary, next);
                primary = next;
                pass(3_000);
            }
        }
        list(primary.name);
        pass(8_000);

        assertThat(names()).as("%s", steps).isEqualTo(primary.name);
        assertThat(sharesOver(1_000)).containsOnlyKeys(primary.name);
        assertThat(failed).as("%s", steps).isZero();
    }

    /** No server restarts, so no connection breaks. */
    private void switchOver(FakeReplication old, FakeReplication next) {
        steps.add(time.millis() + " promote " + next.name);
        old.fence(true);
        next.promote();
        servers.stream().filter(other -> !other.equals(next)).forEach(other -> other.follow(next));
    }

    private void pass(long millis) {
        for (long end = time.millis() + millis; time.millis() < end; time.sleep(10)) {
            assertThat(cluster.servers.stream().mapToInt(Server::sessions).sum())
                    .as("%s", steps)
                    .isLessThanOrEqualTo(LIMIT);
        }
    }
}
