package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.Lease;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A thread that has its interrupt flag set when it comes to borrow. */
@Tag("rules")
class InterruptedBorrowerTest extends SimulatedPool {
    @AfterEach
    void clearTheFlag() {
        Thread.interrupted();
    }

    @ParameterizedTest
    @CsvSource({
        "minBuckets=1, 0, false",
        "minBuckets=1, 600, false",
        "minBuckets=1, 600, true",
        "minBuckets=0, 0, false"
    })
    void anIdlePoolServesItAndItKeepsItsFlag(String settings, long idle, boolean dead) throws Exception {
        start(settings);
        time.sleep(idle);
        database.checkMillis = 10;
        database.connectMillis = 50;
        database.links.forEach(link -> link.dead = dead);

        Thread.currentThread().interrupt();
        Lease<Link> lease = pool.borrow();

        assertThat(Thread.interrupted()).isTrue();
        assertThat(lease.connection().dead).isFalse();
    }

    @Test
    void itDoesNotWaitForAnotherBorrower() {
        start("bucketSize=2 bucketCount=1");
        borrow(2);

        Thread.currentThread().interrupt();

        assertThatThrownBy(pool::borrow).isInstanceOf(InterruptedException.class);
        assertThat(time.millis()).isZero();
    }

    @Test
    void itSoonGivesUpOnADatabaseThatDoesNotAnswer() {
        start("minBuckets=0");
        database.connectMillis = FakeConnector.HANG;

        Thread.currentThread().interrupt();

        assertThatThrownBy(pool::borrow).isInstanceOf(InterruptedException.class);
        assertThat(Thread.interrupted()).isFalse();
        assertThat(time.millis()).isEqualTo(2_000);
        assertThat(pool.snapshot().waiting()).isZero();
    }
}
