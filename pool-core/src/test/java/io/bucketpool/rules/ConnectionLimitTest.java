package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Lease;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What counts toward the maximum, and the hard ceiling. */
@Tag("rules")
class ConnectionLimitTest extends SimulatedPool {
    @Test
    void busyConnectionsInReclaimedBucketsComeOnTopOfTheMaximum() {
        start("bucketSize=2 bucketCount=1" + NO_MOVES);
        borrow(2);
        operations(pool).reclaimBucket(0);

        borrow(2);

        assertThat(picture()).isEqualTo("## (##)");
    }

    @Test
    void slotsPastTheLimitStayEmpty() {
        start("bucketSize=4 connectionLimit=6");
        borrow(6);

        assertThatThrownBy(pool::borrow).hasMessageContaining("connectionLimit 6 is reached");
        assertThat(picture()).isEqualTo("#### ##__");
    }

    @Test
    void connectionsThatAreStillClosingCountTowardTheLimit() {
        start("bucketSize=4 connectionLimit=4");
        database.closeMillis = 2_000;
        operations(pool).flush();
        time.sleep(3_000);

        assertThat(database.links).hasSize(8);
        assertThat(database.mostAtOnce).isEqualTo(4);
    }

    @Test
    void loweringTheLimitDrainsAndNeverAborts() {
        start("bucketSize=4");
        List<Lease<Link>> held = borrow(6);

        configure("connectionLimit=3");
        assertThat(picture()).isEqualTo("#### ##__");
        assertThat(held).allMatch(Lease::isOpen);

        giveBack(held);
        assertThat(picture()).isEqualTo("..._ ____");
        assertThat(database.links).hasSize(8).noneMatch(link -> link.aborted);
    }

    @Test
    void raisingTheLimitServesThoseWhoWait() {
        start("bucketSize=4 connectionLimit=2");
        borrow(2);
        Borrower third = borrower();

        configure("connectionLimit=0");

        assertThat(third.waited).isZero();
    }

    @Test
    void theReservedConnectionIsThereWhenThePoolIsExhaustedAndSuspended() throws Exception {
        database.reserved = 1;
        start("bucketSize=4 connectionLimit=4");
        borrow(3);
        operations(pool).suspend();

        for (int scan = 0; scan < 100; scan++) {
            try (UnpooledConnection<Link> unpooled = Internals.engine(pool).connectUnpooled()) {
                assertThat(unpooled.connection().isClosed()).isFalse();
            }
        }

        assertThat(picture()).isEqualTo("###_");
        assertThat(database.open()).isEqualTo(3);
        assertThat(database.mostAtOnce).isEqualTo(4);
        assertThatThrownBy(() -> configure("connectionLimit=1")).hasMessageContaining("0 or at least 2");
    }

    @Test
    void anIdleConnectionMakesRoomForAnUnpooledOne() throws Exception {
        start("bucketSize=4 connectionLimit=4");

        UnpooledConnection<Link> unpooled = Internals.engine(pool).connectUnpooled();
        assertThat(picture()).isEqualTo("..._");
        unpooled.close();

        assertThat(picture()).isEqualTo("....");
        assertThat(database.mostAtOnce).isEqualTo(4);
    }

    @Test
    void anUnpooledConnectionThatFindsNoRoomNamesTheLimit() {
        start("maxPoolSize=4 connectionLimit=4");
        borrow(4);

        assertThatThrownBy(Internals.engine(pool)::connectUnpooled)
                .hasMessage("connectionLimit is reached, and no connection came back in time to make room");
    }

    @Test
    void aBorrowerIsToldWhenClosingConnectionsTakeUpTheLimit() {
        start("maxPoolSize=4 connectionLimit=4 borrowTimeoutMillis=200");
        database.closeMillis = 2_000;
        operations(pool).flush();

        assertThatThrownBy(pool::borrow)
                .hasMessageContaining("within 200 ms: connectionLimit 4 is reached (0 of 4 in use");
    }

    @Test
    void anUnpooledConnectionThatFailsOrComesLateCostsNothing() {
        database.reserved = 1;
        start("bucketSize=2 connectionLimit=3 connectTimeoutMillis=100");
        database.capacity = 2;
        assertThatThrownBy(Internals.engine(pool)::connectUnpooled).isInstanceOf(IOException.class);

        database.capacity = 3;
        database.connectMillis = 150;
        assertThatThrownBy(Internals.engine(pool)::connectUnpooled).isInstanceOf(TimeoutException.class);
        time.sleep(100);

        assertThat(database.links).extracting(Link::isClosed).containsExactly(false, false, true);
    }

    @Test
    void anUnpooledConnectionWhoseCloseHangsIsAbortedAndCostsNothing() throws Exception {
        start("bucketSize=2 bucketCount=1 connectionLimit=2");
        UnpooledConnection<Link> unpooled = Internals.engine(pool).connectUnpooled();
        unpooled.connection().silent = true;

        unpooled.close();

        assertThat(picture()).isEqualTo("..");
        assertThat(unpooled.connection().aborted).isTrue();
    }
}
