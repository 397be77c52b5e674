package io.bucketpool.callers;

import static io.bucketpool.PoolEvent.Kind.NESTED_BORROW;
import static io.bucketpool.internal.spi.DatabaseConnector.UNUSED;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.BorrowException;
import io.bucketpool.Lease;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedShop;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which connections count as a thread's own: not those that it has handed over or leaked, but one that it has only left idle. */
@Tag("rules")
class OwnershipTest extends SimulatedShop {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aLongLoopUnderAnIdleConnectionKeepsPassingItsLimit(boolean sameMethod) {
        start("callerLimits=OwnershipTest:1");

        Requests requests = burst(1, () -> {
            try (Lease<Link> outer = pool.borrow()) {
                use(outer.connection());
                for (int row = 0; row < 70; row++) {
                    if (sameMethod) {
                        pool.borrow().close();
                    }
                    report(100);
                }
            }
        });
        time.sleep(7_010);

        assertThat(requests.took).containsExactly(7_000L);
    }

    @Test
    void aThreadThatPreparesConnectionsForOthersIsNotTakenForADeadlock() {
        start("maxPoolSize=4 connectionLimit=4");

        Requests producer = burst(1, () -> {
            for (int task = 0; task < 6; task++) {
                Lease<Link> lease = pool.borrow();
                use(lease.connection());
                time.execute(() -> readRowsAndClose(lease, false));
            }
        });
        time.sleep(5_000);

        assertThat(producer.took).hasSize(1);
    }

    @Test
    void norIsItAfterAPauseOfTheJvm() {
        start("maxPoolSize=1 connectionLimit=1");
        Requests producer = burst(1, () -> {
            Lease<Link> lease = pool.borrow();
            use(lease.connection());
            time.execute(() -> readRowsAndClose(lease, false));
            order(2);
        });
        time.sleep(500);

        time.pause(6_000);
        time.sleep(2_000);

        assertThat(producer.failures).isEmpty();
        assertThat(producer.took).hasSize(1);
    }

    @Test
    void aLeakDoesNotMakeItsThreadNestedNorLetItPassALimit() {
        start("borrowTimeoutMillis=1s callerLimits=OwnershipTest.leak:1");
        Work leak = this::leak;
        Work order = () -> order(2);

        Requests requests = inTurn(6_000, leak, order, leak);
        time.sleep(20_000);

        assertThat(requests.failures).singleElement().asString().contains("callerLimits holds it to");
        assertThat(caller("order").nests()).isFalse();
        assertThat(events(NESTED_BORROW)).isEmpty();
    }

    @Test
    void borrowsThatNestAfterALongPauseStillGoThrough() {
        start("maxPoolSize=4");

        Requests requests = burst(
                4,
                () -> query(1, () -> {
                    time.sleep(6_000);
                    order(2);
                }));
        time.sleep(7_000);

        assertThat(requests.took).hasSize(4);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void threadsThatHandOverAreNotTakenForADeadlock(boolean usedFirst) {
        start("maxPoolSize=2 connectionLimit=2");

        Requests dispatchers = burst(2, () -> {
            for (int task = 0; task < 2; task++) {
                Lease<Link> lease = pool.borrow();
                if (usedFirst) {
                    use(lease.connection());
                }
                time.sleep(1);
                time.execute(() -> readRowsAndClose(lease, usedFirst));
            }
        });
        time.sleep(5_000);

        assertThat(dispatchers.took).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aThreadThatHandsConnectionsToOthersIsNotNesting(boolean usedAtOnce) {
        start("maxPoolSize=4");

        Requests dispatchers = burst(usedAtOnce ? 2 : 1, () -> {
            for (int task = 0; task < 6; task++) {
                Lease<Link> lease = pool.borrow();
                Link link = lease.connection();
                time.execute(() -> {
                    time.sleep(usedAtOnce ? 0 : 900);
                    use(link);
                    time.sleep(1_000);
                    link.user = UNUSED;
                    lease.close();
                });
            }
        });
        time.sleep(5_000);

        assertThat(dispatchers.took).hasSize(usedAtOnce ? 2 : 1);
        assertThat(database.mostAtOnce).isEqualTo(4);
        assertThat(events(NESTED_BORROW)).isEmpty();
    }

    private void leak() throws BorrowException, InterruptedException {
        use(pool.borrow().connection());
    }

    /** Reading rows is a call, but no statement. */
    private void readRowsAndClose(Lease<Link> lease, boolean hasRows) {
        for (int row = 0; row < 20; row++) {
            time.sleep(100);
            if (hasRows) {
                lease.connection().lastCall = time.nanos();
            }
        }
        lease.connection().user = UNUSED;
        lease.close();
    }
}
