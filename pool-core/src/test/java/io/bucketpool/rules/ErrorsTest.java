package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The pool after an {@code Error} in its own code. */
@Tag("rules")
class ErrorsTest {

    /** Grows, checks, breaks, regroups and shrinks a pool, and has a different task fail to start in each run. */
    @Test
    void whicheverTaskCannotStartTheNextRoundComesAndNoSlotIsLost() {
        long failing = 0;
        while (new Run().survivesAFailureOf(failing)) {
            failing++;
        }
        assertThat(failing).as("tasks in a run").isGreaterThan(50);
    }

    @Test
    void aCloseThatAnErrorCutsShortStillClosesEveryConnection() {
        for (int task = 0; task < 10; task++) {
            Run run = new Run();
            run.start("bucketSize=2 minBuckets=2");
            run.time.failAfter = task;

            Run.despiteErrors(run.pool::close);
            run.time.sleep(10_000);

            assertThat(run.database.open()).as("after task %d failed", task).isZero();
        }
    }

    private static final class Run extends SimulatedPool {

        /** False if the run had fewer tasks than that. */
        boolean survivesAFailureOf(long task) {
            database.connectMillis = 5;
            start("bucketSize=2 bucketCount=3 connectionLimit=6 reclaimDelayMillis=2000 maxLifetimeMillis=9000");
            time.failAfter = task;
            useAll();
            time.sleep(600);
            useAll();
            despiteErrors(() -> configure("bucketSize=3"));
            despiteErrors(operations(pool)::flush);
            useAll();
            useAside();
            time.sleep(20_000);
            boolean failed = time.failAfter < 0;
            time.failAfter = -1;
            configure("maxLifetimeMillis=0");
            time.sleep(20_000);

            assertThat(picture()).as("after task %d failed", task).isEqualTo("...");
            assertThat(database.open()).as("after task %d failed", task).isEqualTo(3);
            assertThat(borrow(6)).hasSize(6);
            assertThat(database.mostAtOnce).isEqualTo(6);
            assertThat(time.escaped).isEmpty();
            return failed;
        }

        private void useAll() {
            List<Lease<Link>> leases = new ArrayList<>();
            for (int i = 0; i < 6; i++) {
                despiteErrors(() -> leases.add(borrow()));
            }
            leases.get(0).markBroken();
            giveBack(leases);
        }

        private void useAside() {
            try {
                Internals.engine(pool).connectUnpooled().close();
            } catch (Exception | OutOfMemoryError simulated) {
                // As in despiteErrors.
            }
        }

        private static void despiteErrors(Runnable step) {
            try {
                step.run();
            } catch (OutOfMemoryError simulated) {
                // The caller is told, as it would be anywhere else in its code.
            }
        }
    }
}
