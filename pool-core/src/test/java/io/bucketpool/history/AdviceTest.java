package io.bucketpool.history;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.history.RecordedShop.HOUR;
import static io.bucketpool.history.RecordedShop.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.history.Adviser;
import io.bucketpool.internal.history.Measure;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.SizeAdvice;
import io.bucketpool.internal.history.SizeAdvice.Verdict;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Days whose right answer is known. Where there is advice, the day is lived again with it. */
@Tag("rules")
class AdviceTest {
    private static final long HOLD = 1_000;

    /** A shop with a pool of 16 in buckets of 4, whose requests come at random. */
    private static final class Day extends RecordedShop {
        final Random chance = new Random(1);
        int running;

        /** A few orders, and then an hour without any. */
        void morning() {
            orders(2, MINUTE, () -> HOLD);
            time.sleep(HOUR);
        }

        void orders(double inASecond, long millis, LongSupplier hold) {
            for (long end = time.millis() + millis; time.millis() < end; ) {
                burst(1, () -> {
                    order(() -> {
                        running++;
                        return hold.getAsLong();
                    });
                    running--;
                });
                time.sleep(Math.round(-Math.log(chance.nextDouble()) * 1_000 / inASecond));
            }
        }
    }

    @Test
    void aShortHistoryGivesNoAdvice() {
        SizeAdvice advice = Adviser.advise(live("", day -> day.orders(3, MINUTE, () -> HOLD)));

        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_LITTLE_HISTORY);
        assertThat(advice.lines()).singleElement().asString().contains("too little history", "needs 1 h and 100");
    }

    @Test
    void aPoolThatWasAlwaysFullDoesNotGuess() {
        SizeAdvice advice = Adviser.advise(live("maxPoolSize=4", day -> {
            day.loop(6, () -> day.order(20_000));
            day.time.sleep(HOUR);
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_LITTLE_HISTORY);
        assertThat(advice.lines()).singleElement().asString().contains("was full whenever it was used");
    }

    /** By Little's law, so many orders of a second each keep as many connections busy. */
    @ParameterizedTest
    @CsvSource({"20, 24, 36", "40, 44, 64"})
    void aRushThatTheDatabaseCouldHaveServedNeedsMore(int inASecond, int atLeast, int atMost) {
        Consumer<Day> rush = day -> {
            day.morning();
            day.orders(inASecond, MINUTE, () -> HOLD);
        };

        PoolHistory lived = live("", rush);
        SizeAdvice advice = Adviser.advise(lived);

        assertThat(lived.incidents()).isNotEmpty();
        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_FEW);
        assertThat(advice.needed()).isBetween(atLeast, atMost);
        assertThat(advice.command()).isEqualTo("console set test maxPoolSize=" + advice.needed() + " --save");
        assertThat(live("maxPoolSize=" + advice.needed(), rush).incidents()).isEmpty();
    }

    @Test
    void aBatchNeedsNoMoreThanItHasThreads() {
        SizeAdvice advice = Adviser.advise(live("connectionLimit=16", day -> {
            day.morning();
            day.lasting(MINUTE, day.loop(22, () -> day.order(HOLD)));
        }));

        assertThat(advice.command()).isEqualTo("console set test maxPoolSize=24 connectionLimit=24 --save");
    }

    /** It has eight cores, so further connections only make each statement slower. */
    @Test
    void aDatabaseThatIsAtItsLimitIsNotGivenMore() {
        Consumer<Day> rush = day -> {
            day.morning();
            day.orders(20, MINUTE, () -> HOLD * Math.max(8, day.running) / 8);
        };

        PoolHistory lived = live("", rush);
        SizeAdvice advice = Adviser.advise(lived);

        assertThat(advice.verdict()).isEqualTo(Verdict.SLOW);
        assertThat(advice.command()).isEmpty();
        assertThat(live("maxPoolSize=32", rush).overall(Measure.TIMEOUTS))
                .isGreaterThan(lived.overall(Measure.TIMEOUTS) * 9 / 10);
    }

    @Test
    void theBacklogAfterAStallIsNotTakenForTooFewConnections() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            long stallEnds = day.time.millis() + 20_000;
            day.orders(8, MINUTE, () -> Math.max(0, stallEnds - day.time.millis()) + HOLD);
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.SLOW);
        assertThat(advice.findings().get(0))
                .contains("the database or the code", "would not have helped", "1 s is usual");
    }

    @Test
    void neitherIsTheBacklogAfterASuspension() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            operations(day.pool).suspend();
            day.orders(8, 20_000, () -> HOLD);
            operations(day.pool).resume();
            day.orders(8, 30_000, () -> HOLD);
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.FITS);
    }

    @Test
    void aMaximumThatWasRaisedInAPanicAndPutBackIsNotAdvised() {
        SizeAdvice advice = Adviser.advise(live("maxPoolSize=200", day -> {
            day.morning();
            day.orders(5, 20_000, () -> 20_000);
            day.time.sleep(MINUTE);
            day.configure("maxPoolSize=16");
        }));

        assertThat(advice.command()).isEmpty();
        assertThat(advice.findings().get(0)).contains("before the maximum was lowered to 16");
    }

    @Test
    void aDatabaseThatRefusesMoreConnectionsIsNotSaidToHaveServed() {
        SizeAdvice advice = Adviser.advise(live("maxPoolSize=100 borrowTimeoutMillis=2s", day -> {
            day.database.capacity = 4;
            day.morning();
            day.orders(8, 20_000, () -> HOLD);
            day.time.sleep(7 * RecordedShop.DAY - 3 * HOUR);
            day.useOnce();
        }));

        assertThat(advice.command()).isEmpty();
        assertThat(advice.findings()).singleElement().asString().contains("failed while the pool was not full");
    }

    @Test
    void connectionsThatAreHeldForGoodDoNotMakeARushLookSlow() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            day.burst(7, () -> day.login(HOUR));
            day.time.sleep(2 * MINUTE);
            day.orders(12, 40_000, () -> HOLD);
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_FEW);
        assertThat(advice.needed()).isBetween(20, 32);
    }

    @Test
    void aBatchOfCountlessThreadsGetsAtMostFourTimesAsMany() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            day.burst(200, () -> day.order(HOLD));
        }));

        assertThat(advice.needed()).isEqualTo(64);
        assertThat(advice.findings()).anyMatch(finding -> finding.contains("database has room"));
    }

    @Test
    void aRushAndAStallStayApartAsTheyAge() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            day.orders(22, 20_000, () -> HOLD);
            day.orders(0.2, 4 * MINUTE, () -> HOLD);
            day.burst(20, () -> day.order(25_000));
            day.time.sleep(2 * RecordedShop.DAY);
            day.useOnce();
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.TOO_FEW);
        assertThat(advice.findings()).anyMatch(finding -> finding.contains("would not have helped"));
    }

    @Test
    void oneSlowCallerIsNamed() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.lasting(MINUTE, day.every(200, () -> day.order(5)));
            day.time.sleep(HOUR);
            var orders = day.every(200, () -> day.order(5));
            day.time.sleep(5_000);
            day.lasting(40_000, day.every(500, () -> day.report(20_000)));
            orders.stopped = true;
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.SLOW);
        assertThat(advice.findings().get(0)).contains("SimulatedShop.report was slow");
    }

    @Test
    void aMaximumThatHasBeenRaisedSinceIsLeftAlone() {
        SizeAdvice advice = Adviser.advise(live("", day -> {
            day.morning();
            day.orders(20, MINUTE / 2, () -> HOLD);
            day.configure("maxPoolSize=48");
        }));

        assertThat(advice.verdict()).isEqualTo(Verdict.FITS);
        assertThat(advice.command()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"3, FITS, ''", "8, TOO_MANY, console set test maxPoolSize=16 --save"})
    void onlyAWholeWeekShowsThatAPoolIsTooLarge(int days, Verdict verdict, String command) {
        SizeAdvice advice = Adviser.advise(live("maxPoolSize=64 reclaimDelayMillis=5s", day -> {
            for (int i = 0; i < days; i++) {
                day.lasting(5_000, day.loop(i == 2 ? 10 : 6, () -> day.order(HOLD)));
                day.time.sleep(RecordedShop.DAY);
            }
            day.useOnce();
        }));

        assertThat(advice.verdict()).isEqualTo(verdict);
        assertThat(advice.needed()).isEqualTo(12);
        assertThat(advice.command()).isEqualTo(command);
    }

    @Test
    void wavesThatReopenTheBucketsGetALongerDelay() {
        Consumer<Day> waves = day -> {
            for (int wave = 0; wave < 16; wave++) {
                day.burst(12, () -> day.order(HOLD));
                day.time.sleep(4 * MINUTE);
            }
            day.useOnce();
        };

        PoolHistory lived = live("", waves);

        assertThat(lived.overall(Measure.REOPENED)).isEqualTo(15 * 2);
        assertThat(Adviser.advise(lived).command()).isEqualTo("console set test reclaimDelayMillis=5m --save");
        assertThat(live("reclaimDelayMillis=5m", waves).overall(Measure.REOPENED))
                .isZero();
    }

    private static PoolHistory live(String settings, Consumer<Day> script) {
        Day day = new Day();
        try (var time = day.time) {
            day.start("bucketSize=4 maxLifetimeMillis=0 keepaliveMillis=0");
            day.configure(settings.isEmpty() ? "minBuckets=1" : settings);
            script.accept(day);
            time.sleep(2 * MINUTE);
            assertThat(time.escaped).isEmpty();
            return day.history();
        }
    }
}
