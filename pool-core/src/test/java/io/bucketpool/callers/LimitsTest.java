package io.bucketpool.callers;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.testing.simulation.SimulatedShop;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What {@code callerLimits} and {@code maxWaiters} do. */
@Tag("rules")
class LimitsTest extends SimulatedShop {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLimitHoldsItsCallerAndGrowsNoBucketForItsWaiters(boolean busy) {
        start("callerLimits=SimulatedShop.report:2;com.shop.Gone:1");
        if (busy) {
            becomeBusy();
        }

        Requests reports = burst(30, () -> report(100));
        Requests orders = burst(5, () -> order(2));

        assertThat(pool.snapshot().callers().limits())
                .containsExactly(
                        new CallerLimitSnapshot("SimulatedShop.report", 2, 2, 28, true),
                        new CallerLimitSnapshot("com.shop.Gone", 1, 0, 0, false));
        assertThat(pool.snapshot().waiting()).isEqualTo(28);
        time.sleep(1_500);
        assertThat(reports.took).hasSize(30).endsWith(1_500L);
        assertThat(orders.worst()).isEqualTo(2);
        assertThat(database.links).hasSize(8);
    }

    @Test
    void aPackagesLimitIsSharedByAllUnderIt() {
        start("callerLimits=io.bucketpool.callers:3");

        burst(2, () -> report(100));
        burst(2, () -> order(100));

        assertThat(pool.snapshot().inUse()).isEqualTo(3);
    }

    @Test
    void aNewLimitCountsThoseThatHoldAlreadyAndItsEndFreesTheWaiters() {
        start("");
        burst(3, () -> report(1_000));
        configure("callerLimits=SimulatedShop.report:3");
        burst(2, () -> report(1_000));
        assertThat(pool.snapshot().inUse()).isEqualTo(3);

        configure("callerLimits=none");

        assertThat(pool.snapshot().inUse()).isEqualTo(5);
    }

    @ParameterizedTest
    @ValueSource(strings = {"0", "1s"})
    void theTimeoutNamesTheLimit(String timeout) {
        start("callerLimits=SimulatedShop.report:1 borrowTimeoutMillis=" + timeout);

        Requests reports = burst(2, () -> report(2_000));
        time.sleep(1_000);

        assertThat(reports.failures)
                .singleElement()
                .asString()
                .contains("callerLimits holds it to SimulatedShop.report:1");
    }

    @Test
    void anAbortedHolderMakesRoomUnderItsLimit() {
        start("callerLimits=io.bucketpool:1");
        Borrower first = borrower();
        Borrower second = borrower();

        first.lease.abort();
        time.settle();

        assertThat(second.lease).isNotNull();
    }

    @Test
    void theNewestWaiterOfTheHeaviestCallerIsRefused() {
        start("maxPoolSize=2 maxWaiters=3");
        Work report = () -> report(1_000);
        Requests earlier = burst(4, report);
        Requests newest = burst(1, report);
        time.sleep(200);

        Requests orders = burst(1, () -> order(2));

        assertThat(newest.failures).singleElement().isInstanceOfSatisfying(BorrowException.class, refusal -> {
            assertThat(refusal.isTimeout()).isTrue();
            assertThat(refusal)
                    .hasMessageContainingAll("maxWaiters 3 are waiting already", "report holds 2 and has 2 waiting");
        });
        assertThat(pool.statistics().refusals()).isEqualTo(1);
        assertThat(pool.statistics().timeouts()).isZero();
        assertThat(caller("report").refusals()).isEqualTo(1);
        time.sleep(2_000);
        assertThat(earlier.took).hasSize(4);
        assertThat(orders.took).hasSize(1);
    }

    @Test
    void aBurstThatThePoolCanGrowForIsNotRefused() {
        database.connectMillis = 50;
        start("maxWaiters=2");

        Requests orders = burst(18, () -> order(500));
        time.sleep(2_000);

        assertThat(orders.took).hasSize(18);
    }

    @Test
    void aBusyPoolRefusesToo() {
        start("maxWaiters=4 isolateCallers=false");
        becomeBusy();

        Requests orders = burst(30, () -> order(50));

        assertThat(orders.failures).hasSize(10);
        assertThat(pool.snapshot().waiting()).isEqualTo(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void soDoesOneThatCanServeNobody(boolean suspended) {
        database.capacity = suspended ? 16 : 0;
        start("maxWaiters=4");
        if (suspended) {
            operations(pool).suspend();
        }

        Requests orders = burst(10, () -> order(2));

        assertThat(orders.failures).hasSize(6);
        assertThat(orders.failures.get(0)).hasMessageContaining(suspended ? "suspended" : "connects are failing");
    }

    @Test
    void closingReleasesThoseThatALimitHolds() {
        start("callerLimits=SimulatedShop.report:1 closeGraceMillis=0");
        Requests reports = burst(3, () -> report(1_000));

        pool.close();
        time.settle();

        assertThat(reports.failures)
                .hasSize(2)
                .allMatch(failure -> failure.getMessage().contains("is closed"));
    }
}
