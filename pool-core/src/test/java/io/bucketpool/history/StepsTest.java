package io.bucketpool.history;

import static io.bucketpool.internal.history.Measure.BORROWS;
import static io.bucketpool.internal.history.Measure.BUCKETS;
import static io.bucketpool.internal.history.Measure.IN_USE;
import static io.bucketpool.internal.history.Measure.LONGEST_WAIT_MILLIS;
import static io.bucketpool.internal.history.Measure.TIMEOUTS;
import static io.bucketpool.internal.history.Measure.WAITING;
import static io.bucketpool.internal.history.Measure.WAITS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Step;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("rules")
class StepsTest extends RecordedShop {
    private static final String NOTHING_DUE = "maxLifetimeMillis=0 keepaliveMillis=0 ";

    @Test
    void theStepsAddUpToWhatHappened() {
        start("bucketSize=4 borrowTimeoutMillis=3s");
        lasting(30_000, every(100, () -> order(10)));
        burst(40, () -> order(2_000));
        time.sleep(20_000);

        PoolHistory history = history();
        assertThat(history.overall(BORROWS)).isEqualTo(pool.statistics().borrows());
        assertThat(history.overall(TIMEOUTS))
                .isEqualTo(pool.statistics().timeouts())
                .isPositive();
        assertThat(history.overall(WAITS)).isGreaterThanOrEqualTo(24);
        assertThat(history.overall(LONGEST_WAIT_MILLIS)).isEqualTo(3_000);
        assertThat(history.overall(IN_USE)).isEqualTo(16);
        assertThat(history.overall(WAITING)).isGreaterThanOrEqualTo(24);
        assertThat(history.overall(BUCKETS)).isEqualTo(4);
        assertThat(history.steps()).extracting(Step::millis).containsOnly(10_000L);
    }

    @Test
    void theLastBorrowIsRecordedThoughThePoolThenRests() {
        start(NOTHING_DUE);
        time.sleep(HOUR);

        useOnce();
        time.sleep(11_000);

        assertThat(history().steps()).extracting(step -> step.get(BORROWS)).containsExactly(0L, 1L);
        assertThat(history().steps().get(0).at()).isEqualTo(at(0));
        assertThat(history().steps().get(1).at()).isBetween(at(HOUR - 1_000), at(HOUR));
    }

    @Test
    void olderStepsAreCoarserAndAfterAWeekTheyAreGone() {
        start(NOTHING_DUE);
        for (int day = 0; day < 9; day++) {
            lasting(HOUR / 2, every(9_000, () -> order(1)));
            time.sleep(day < 8 ? DAY - HOUR / 2 - HOUR : 20_000);
        }

        List<Step> used =
                history().steps().stream().filter(step -> step.get(BORROWS) > 0).toList();
        long now = at(time.millis());
        assertThat(used.stream().filter(step -> now - step.at() < HOUR))
                .hasSizeBetween(175, 185)
                .allMatch(step -> step.millis() == 10_000);
        assertThat(used.stream().filter(step -> now - step.at() > HOUR && now - step.at() < DAY))
                .hasSizeBetween(6, 7);
        assertThat(used.stream().filter(step -> now - step.at() > DAY)).hasSizeBetween(6, 12);
        assertThat(history().overall(BORROWS)).isEqualTo(8 * 201);
    }

    @Test
    void aWallClockThatIsSetMakesNoFalseStep() {
        start("");
        Requests requests = every(100, () -> order(1));
        time.sleep(25_000);
        time.wallClockAtStart += HOUR / 2;
        time.sleep(20_000);
        time.wallClockAtStart -= HOUR;
        lasting(20_000, requests);

        assertThat(history().steps()).hasSize(6).extracting(Step::millis).containsOnly(10_000L);
    }
}
