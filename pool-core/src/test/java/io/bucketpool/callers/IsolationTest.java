package io.bucketpool.callers;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.CallerSnapshot.Pace;
import io.bucketpool.testing.simulation.SimulatedShop;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Slow callers cannot take the last connections from quick ones, and that harms nobody. */
@Tag("rules")
class IsolationTest extends SimulatedShop {
    private long orderMillis = 2;

    @Test
    void aBurstFromCodeNeverSeenLeavesTheReserveToTheQuickCaller() {
        start("");
        Requests orders = every(5, () -> order(2));
        time.sleep(3_000);

        Requests reports = burst(32, () -> report(2_000));
        time.sleep(1_000);

        assertThat(caller("order").pace()).isEqualTo(Pace.QUICK);
        assertThat(caller("report").pace()).isEqualTo(Pace.SLOW);
        assertThat(pool.snapshot().callers().reserve()).isEqualTo(3);
        assertThat(pool.snapshot().callers().burden()).contains("SimulatedShop.report holds 13 and has 19 waiting");
        assertThat(caller("report").method()).isEqualTo(SimulatedShop.class.getName() + ".report");
        time.sleep(6_000);
        assertThat(orders.worst()).isEqualTo(2);
        assertThat(reports.took).hasSize(32);
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 100, 23})
    void everyBorrowOfARequestIsKnownToBeQuickBeforehand(long everyMillis) {
        start("");
        Requests orders = every(everyMillis, () -> {
            login(1);
            order(1);
        });
        time.sleep(5_000);

        burst(32, () -> report(10_000));
        time.sleep(2_000);

        assertThat(orders.took)
                .hasSizeGreaterThanOrEqualTo((int) (7_000 / everyMillis))
                .containsOnly(2L);
    }

    @Test
    void aThousandWaitersAtOnceDoNotMakeAPoolTooBusyForThat() {
        start("");
        Requests orders = every(5, () -> order(2));
        time.sleep(1_000);

        burst(1_000, () -> report(2_000));
        time.sleep(500);

        assertThat(orders.took).hasSize(300).containsOnly(2L);
    }

    @Test
    void withIsolationOffTheQuickCallerWaitsItsTurn() {
        start("isolateCallers=false");
        Requests orders = every(50, () -> order(2));
        time.sleep(1_000);

        burst(32, () -> report(2_000));
        time.sleep(5_000);

        assertThat(orders.worst()).isBetween(3_950L, 4_010L);
    }

    @Test
    void aQuickCallerThatIsStoppedAllAtOnceLeavesRoomForAnother() {
        start("");
        Requests logins = every(10, () -> login(2));
        Work work = () -> order(() -> orderMillis);
        Requests orders = burst(1, work);
        time.sleep(1_000);

        orderMillis = 4_000;
        Requests stopped = burst(40, work);
        time.sleep(13_000);

        assertThat(logins.worst()).isEqualTo(2);
        assertThat(orders.took.size() + stopped.took.size()).isEqualTo(41);
    }

    @Test
    void aCallerThatHasRecoveredIsQuickAgain() {
        start("");
        every(20, () -> login(2));
        every(50, () -> order(() -> orderMillis));
        time.sleep(500);
        orderMillis = 2_000;
        time.sleep(1_000);
        assertThat(caller("order").pace()).isEqualTo(Pace.SLOW);

        orderMillis = 2;
        time.sleep(3_000);

        assertThat(caller("order").pace()).isEqualTo(Pace.QUICK);
    }

    @Test
    void aFreedConnectionGoesToTheCallerThatHoldsTheFewest() {
        start("");
        burst(8, () -> report(1_000));
        time.sleep(300);
        burst(40, () -> report(1_000));

        Requests newcomer = burst(1, () -> login(1));
        time.sleep(1_000);

        assertThat(newcomer.took).containsExactly(701L);
    }

    @Test
    void oneCallerHasTheWholePoolAndIsServedInOrder() {
        start("");
        List<Integer> served = new ArrayList<>();
        int[] next = {0};
        Work work = () -> {
            int number = next[0]++;
            query(0, () -> {
                served.add(number);
                time.sleep(number < 20 ? 2 : 400);
            });
        };
        burst(20, work);
        time.sleep(10);

        Requests batch = burst(320, work);
        time.sleep(8_000);

        assertThat(batch.took).hasSize(320);
        assertThat(served).isEqualTo(IntStream.range(0, 340).boxed().toList());
    }

    @Test
    void aRareQuickCallerCostsTheSlowOnesOneConnection() {
        start("");
        Requests logins = every(1_000, () -> login(2));
        time.sleep(100);

        Requests reports = loop(32, () -> report(500));
        time.sleep(10_000);

        assertThat(reports.took).hasSize(15 * 20);
        assertThat(logins.worst()).isEqualTo(2);
    }

    @Test
    void theReserveEndsAMinuteAfterTheLastQuickBorrow() {
        start("");
        burst(1, () -> login(2));
        time.sleep(10);
        loop(20, () -> report(1_000));

        time.sleep(59_000);
        assertThat(pool.snapshot().inUse()).isEqualTo(15);
        time.sleep(2_000);
        assertThat(pool.snapshot().inUse()).isEqualTo(16);
    }

    @Test
    void afterHalfOfItsTimeoutASlowWaiterMayHaveAllButOneOfTheReserve() {
        start("borrowTimeoutMillis=4s");
        Requests orders = every(4, () -> order(3));
        time.sleep(4_000);

        Requests reports = burst(16, () -> report(60_000));
        time.sleep(1_990);
        assertThat(caller("report").holding()).isEqualTo(12);
        time.sleep(20);
        assertThat(caller("report").holding()).isEqualTo(15);
        time.sleep(2_000);

        assertThat(reports.failures).singleElement().asString().contains("kept for quicker callers", "report holds 15");
        assertThat(caller("report").timeouts()).isEqualTo(1);
        assertThat(orders.worst()).isEqualTo(3);
    }

    @Test
    void nobodyTimesOutBesideAReserveThatNoQuickCallerWants() {
        start("borrowTimeoutMillis=1s");
        burst(1, () -> login(2));
        time.sleep(10);

        Requests reports = burst(16, () -> report(5_000));
        time.sleep(6_000);

        assertThat(reports.took).hasSize(16).endsWith(5_900L);
    }

    @Test
    void aCallerThatHoldsNoneIsNotStarvedByTheReserve() {
        start("maxPoolSize=4 borrowTimeoutMillis=10s");
        borrow(3);
        every(1_000, () -> login(1));
        time.sleep(100);

        Requests reports = loop(1, () -> report(150));
        time.sleep(11_000);

        assertThat(reports.failures).isEmpty();
        assertThat(reports.took.get(0)).as("while its pace is unknown").isEqualTo(5_150);
        assertThat(reports.took.subList(1, 3)).allMatch(took -> took < 2_700);
    }

    @Test
    void butItLeavesTheLastConnectionWhileTheRestOfThePoolTurnsOver() {
        start("maxPoolSize=4 borrowTimeoutMillis=4s");
        Requests logins = every(100, () -> login(1));
        time.sleep(200);
        burst(2, () -> report(60_000));
        burst(1, () -> report(500));

        burst(1, () -> order(60_000));
        Requests late = burst(1, () -> query(1_000, () -> {}));
        time.sleep(4_100);

        assertThat(late.failures).singleElement().asString().contains("kept for quicker callers");
        assertThat(logins.worst()).isEqualTo(1);
    }

    @Test
    void aCallerThatHoldsSomeIsNotStarvedByThoseThatHoldFewer() {
        start("maxPoolSize=3 borrowTimeoutMillis=2s");
        Work report = () -> report(10_000);
        burst(2, report);
        loop(3, () -> order(50));
        time.sleep(100);

        Requests third = burst(1, report);
        time.sleep(11_100);

        assertThat(third.took).containsExactly(11_000L);
    }

    @Test
    void aDatabaseThatStopsForEveryoneFailsNobody() {
        start("");
        Requests orders = every(20, () -> order(this::untilTheStopIsOver));
        Requests others = every(30, () -> query(0, () -> time.sleep(untilTheStopIsOver())));

        time.sleep(4_200);

        assertThat(orders.failures).isEmpty();
        assertThat(others.failures).isEmpty();
        assertThat(pool.snapshot().waiting()).isZero();
    }

    @Test
    void aBusyPoolKeepsCallersApartOnceItsHoldsAreLong() {
        start("");
        Requests orders = loop(3, () -> order(1));
        time.sleep(1_000);
        burst(100, () -> report(500));
        time.sleep(200);
        assertThat(pool.snapshot().callers().untraced()).isGreaterThan(8);

        time.sleep(400);
        orders.took.clear();
        time.sleep(1_500);

        assertThat(orders.worst()).isEqualTo(1);
        assertThat(caller("report").holding()).isEqualTo(12);
    }

    @Test
    void aDatabaseThatAllowsFewerConnectionsIsSharedLikeASmallerPool() {
        database.capacity = 8;
        start("");
        Requests orders = every(20, () -> order(2));
        time.sleep(500);
        burst(30, () -> report(1_000));
        time.sleep(1_100);

        orders.took.clear();
        time.sleep(2_000);

        assertThat(orders.worst()).isEqualTo(2);
    }

    private long untilTheStopIsOver() {
        return time.millis() >= 1_000 && time.millis() < 4_000 ? 4_000 - time.millis() : 2;
    }
}
