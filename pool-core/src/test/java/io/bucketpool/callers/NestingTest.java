package io.bucketpool.callers;

import static io.bucketpool.PoolEvent.Kind.NESTED_BORROW;
import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedShop;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Threads that use one connection and ask for another. */
@Tag("rules")
class NestingTest extends SimulatedShop {
    private boolean rowLocked;

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void nestedBorrowsGoThroughWithAtMostTwoPastTheMaximum(int depth) {
        start("");

        Requests requests = loop(32, () -> nest(depth));
        time.sleep(1_500);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSizeGreaterThan(100);
        assertThat(database.mostAtOnce).isEqualTo(16 + depth - 1);
        assertThat(database.open()).isEqualTo(16);
        assertThat(events(NESTED_BORROW))
                .filteredOn(line -> line.contains("SimulatedShop.nest"))
                .hasSize(1);
    }

    @Test
    void soDoThoseOfABusyPool() {
        start("");
        becomeBusy();

        Requests requests = burst(32, () -> nest(2));
        time.sleep(1_000);

        assertThat(requests.took).hasSize(32);
    }

    @Test
    void soDoThoseThatHoldALockThatAllWant() {
        start("");

        Requests requests = burst(
                32,
                () -> query(1, () -> {
                    while (rowLocked) {
                        time.sleep(5);
                    }
                    rowLocked = true;
                    order(2);
                    rowLocked = false;
                }));
        time.sleep(1_000);

        assertThat(requests.took).hasSize(32);
    }

    @Test
    void soDoThoseThatHaveNotUsedTheirFirstConnectionYet() {
        start("");

        Requests requests = loop(32, () -> {
            try (Lease<Link> outer = pool.borrow()) {
                time.sleep(2);
                order(2);
                assertThat(outer.isOpen()).isTrue();
            }
        });
        time.sleep(1_000);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSizeGreaterThan(100);
    }

    @Test
    void onceNestingIsKnownNobodyStallsAndAMinuteLaterNothingIsKeptBack() {
        start("");
        burst(1, () -> nest(3));
        time.sleep(100);

        Requests requests = burst(32, () -> nest(3));
        time.sleep(1_000);
        assertThat(requests.took).hasSize(32).allMatch(took -> took < 250);
        assertThat(database.mostAtOnce).isEqualTo(16);

        time.sleep(60_000);
        burst(16, () -> report(100));
        assertThat(pool.snapshot().inUse()).isEqualTo(16);
    }

    @Test
    void whatIsKeptBackIsLentWhenNoHolderIsLikelyToNest() {
        start("maxPoolSize=2");
        burst(1, () -> nest(2));
        time.sleep(100);
        burst(1, () -> report(60_000));
        time.sleep(5_000);

        Requests orders = burst(1, () -> order(2));
        time.sleep(10);

        assertThat(orders.took).containsExactly(2L);
    }

    @Test
    void underAHardLimitOneFailsWithTheReasonAndTheRestGoOn() {
        start("connectionLimit=16");

        Requests requests = loop(32, () -> nest(2));
        time.sleep(1_500);

        assertThat(requests.failures).singleElement().asString().contains("deadlock", "connectionLimit allows no more");
        assertThat(requests.took).hasSizeGreaterThan(100);
        assertThat(database.mostAtOnce).isEqualTo(16);
        assertThat(pool.statistics().refusals()).isEqualTo(1);
    }

    @Test
    void nobodyFailsWhileAHolderIsAtWorkOrAConnectionIsOpening() {
        start("connectionLimit=16");
        Borrower broken = borrower();
        Requests requests = burst(15, () -> nest(2));
        time.sleep(3_000);

        database.connectMillis = 3_000;
        broken.lease.abort();
        time.sleep(4_000);

        assertThat(requests.took).hasSize(15);
    }

    @Test
    void norWhenAConnectThatHasRunOutOfTimeTakesUpTheLimit() {
        start("maxPoolSize=2 connectionLimit=2 connectTimeoutMillis=6s");
        database.connectMillis = 8_000;
        borrow().abort();

        Requests requests = burst(1, () -> nest(2));
        time.sleep(8_100);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSize(1);
    }

    @Test
    void norWhenAConnectionOutsideTheBucketsDoes() throws Exception {
        start("maxPoolSize=2 connectionLimit=2");
        UnpooledConnection<Link> outside = Internals.engine(pool).connectUnpooled();

        Requests requests = burst(1, () -> nest(2));
        time.sleep(6_000);
        assertThat(requests.took).isEmpty();
        outside.close();
        time.sleep(100);

        assertThat(requests.failures).isEmpty();
        assertThat(requests.took).hasSize(1);
    }

    @Test
    void withNoHardLimitNobodyIsRefusedEvenIfTwoMoreAreNotEnough() {
        start("maxPoolSize=4 borrowTimeoutMillis=2s");

        Requests requests = burst(4, () -> nest(4));
        time.sleep(2_500);

        assertThat(requests.failures)
                .isNotEmpty()
                .allMatch(failure -> failure.getMessage().contains("within 2 s"));
        assertThat(database.mostAtOnce).isEqualTo(6);
        Requests later = burst(4, () -> nest(4));
        time.sleep(200);
        assertThat(later.took).hasSize(4);
    }

    @ParameterizedTest
    @CsvSource({"10, false, 25", "10, true, 45", "15, false, 310"})
    void loopsOfNestedBorrowsStarveNobody(int workers, boolean ordersNest, long longest) {
        start("");
        Requests orders = every(100, ordersNest ? () -> nest(2) : () -> order(2));
        time.sleep(200);
        burst(
                workers,
                () -> query(1, () -> {
                    for (int row = 0; row < 200; row++) {
                        report(20);
                    }
                }));
        time.sleep(1_500);

        orders.took.clear();
        time.sleep(2_000);

        assertThat(orders.took).hasSizeGreaterThanOrEqualTo(19).allMatch(took -> took <= longest);
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "3, 2", "3, 400"})
    void codeThatNestsIsNotStarvedByABacklogOfCodeThatDoesNot(int depth, long otherMillis) {
        start("");
        Work work = () -> nest(depth);
        burst(1, work);
        time.sleep(20);
        for (int thread = 0; thread < 20; thread++) {
            loop(1, () -> report(otherMillis));
            time.sleep(otherMillis / 16);
        }
        time.sleep(otherMillis + 10);

        Requests requests = burst(4, work);
        time.sleep(otherMillis + 50);

        assertThat(requests.took).hasSize(4);
    }

    @Test
    void nestedBorrowersDoNotWaitBesideAFreeConnectionThatQuickOnesKeepMoving() {
        start("maxPoolSize=4");
        burst(1, () -> nest(3));
        every(50, () -> login(1));
        Work job = () -> order(() -> time.millis() < 100 ? 1 : 60_000);
        burst(1, job);
        time.sleep(120);
        Requests requests = burst(2, () -> query(100, () -> report(2)));
        burst(1, job);

        time.sleep(1_000);

        assertThat(requests.took).hasSize(2);
    }

    @Test
    void connectionsOverALoweredMaximumDoNotUseUpTheTwoMore() {
        start("maxPoolSize=8");
        Requests requests = burst(8, () -> query(100, () -> order(2)));
        configure("maxPoolSize=4");

        time.sleep(1_000);

        assertThat(requests.took).hasSize(8);
    }

    @Test
    void aPoolOfOneNeverLendsTwo() {
        start("maxPoolSize=1 borrowTimeoutMillis=2s");

        Requests requests = burst(1, () -> nest(2));
        time.sleep(2_100);

        assertThat(requests.failures).singleElement().asString().contains("no connection within 2 s");
        assertThat(database.mostAtOnce).isEqualTo(1);
    }

    @Test
    void aNestedBorrowPassesLimitsAndMaxWaiters() {
        start("maxPoolSize=2 maxWaiters=1 callerLimits=SimulatedShop.nest:1");
        burst(1, () -> report(100));

        Requests requests = burst(2, () -> nest(2));
        time.sleep(200);

        assertThat(requests.took).hasSize(2);
    }

    @Test
    void butNotASuspendedPool() {
        start("maxPoolSize=2");
        Requests requests = burst(2, () -> nest(2));
        operations(pool).suspend();

        time.sleep(5_000);
        assertThat(requests.took).isEmpty();
        assertThat(requests.failures).isEmpty();
        operations(pool).resume();
        time.sleep(1_000);

        assertThat(requests.took).hasSize(2);
    }

    @Test
    void aSlowCallerThatNestsStillLeavesRoomForAQuickOne() {
        start("");
        Requests orders = every(10, () -> order(2));
        time.sleep(2_000);
        loop(32, () -> query(5, () -> report(500)));
        time.sleep(2_000);

        orders.took.clear();
        time.sleep(3_000);

        assertThat(orders.worst()).isEqualTo(2);
    }
}
