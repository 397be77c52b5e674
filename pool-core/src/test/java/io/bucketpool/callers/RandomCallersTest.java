package io.bucketpool.callers;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.simulation.SimulatedShop;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded mixes of quick, slow and nested borrows, while operators change the pool. Which slot a thread gets depends on its
 * id, so a failing seed may need a few runs.
 */
@AtEveryDepth
class RandomCallersTest extends SimulatedShop {
    private static final int STEPS = 120;
    private static final int LARGEST = 12;

    private final List<Requests> sent = new ArrayList<>();
    private Random random;
    private int count;

    static IntStream seeds() {
        return Depth.seeds(20, 40, 300);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void everyRequestIsServedUnlessItEndsADeadlockAtAHardLimit(int seed) {
        random = new Random(seed);
        int limit = seed % 3 == 0 ? 6 : 0;
        start("maxPoolSize=8 borrowTimeoutMillis=10m connectionLimit=" + limit);

        for (int step = 0; step < STEPS; step++) {
            act();
        }
        operations(pool).resume();
        time.sleep(200_000);

        List<Exception> failures =
                sent.stream().flatMap(requests -> requests.failures.stream()).toList();
        assertThat(failures)
                .allMatch(failure -> limit > 0 && failure.getMessage().contains("it is a deadlock"));
        assertThat(sent.stream().mapToInt(requests -> requests.took.size()).sum())
                .isEqualTo(count - failures.size());
        assertThat(pool.statistics().refusals()).isEqualTo(failures.size());
        if (limit > 0) {
            assertThat(database.mostAtOnce).isLessThanOrEqualTo(limit);
        }
        PoolSnapshot snapshot = pool.snapshot();
        assertThat(snapshot.open()).isEqualTo(database.open()).isLessThanOrEqualTo(snapshot.effectiveMaxPoolSize());
        assertThat(snapshot.callers().callers()).allMatch(caller -> caller.holding() == 0 && caller.waiting() == 0);
    }

    private void act() {
        switch (random.nextInt(16)) {
            case 0, 1, 2 -> send(4, () -> order(2));
            case 3, 4 -> send(6, () -> report(300));
            case 5, 6 -> send(10, () -> descend(2));
            case 7 -> send(6, () -> descend(3));
            case 8 -> configure("maxPoolSize=" + (3 + random.nextInt(LARGEST - 2)));
            case 9 ->
                configure("isolateCallers=" + random.nextBoolean() + " callerLimits="
                        + (random.nextBoolean() ? "none" : "SimulatedShop.report:2;RandomCallersTest.descend:3"));
            case 10 -> operate();
            case 11 -> database.connectMillis = random.nextInt(3) * 200L;
            default -> time.sleep(random.nextInt(600));
        }
    }

    private void operate() {
        switch (random.nextInt(4)) {
            case 0 -> operations(pool).flush();
            case 1 -> operations(pool).suspend();
            default -> operations(pool).resume();
        }
    }

    private void send(int most, Work work) {
        int requests = 1 + random.nextInt(most);
        count += requests;
        sent.add(burst(requests, work));
    }

    private void descend(int depth) throws BorrowException, InterruptedException {
        if (depth > 0) {
            query(random.nextInt(20), () -> descend(depth - 1));
        }
    }
}
