package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.PoolEvent;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.SimulatedPool;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A pool with nothing to do runs no rounds, and misses nothing by that. */
@Tag("rules")
class RestTest extends SimulatedPool {
    private static final String NOTHING_DUE = "maxLifetimeMillis=0 keepaliveMillis=0 ";

    @Test
    void anIdlePoolWithNothingDueNeverWakes() {
        start(NOTHING_DUE + "bucketSize=2");
        giveBack(borrow(6));
        time.sleep(600_000);
        int rounds = time.timersSet;

        time.sleep(86_400_000);

        assertThat(time.timersSet).isEqualTo(rounds);
        assertThat(picture()).isEqualTo("..");
    }

    @Test
    void aRestingPoolWakesOnlyToReplaceItsConnections() {
        start("bucketSize=2 keepaliveMillis=0 maxLifetimeMillis=10m");
        time.sleep(5_000);
        int rounds = time.timersSet;

        time.sleep(470_000);
        assertThat(time.timersSet).isEqualTo(rounds);

        time.sleep(130_000);
        assertThat(database.links).extracting(FakeConnector.Link::isClosed).containsExactly(true, true, false, false);
    }

    @Test
    void aRestingPoolStillFindsADeadConnection() {
        start("bucketSize=2 maxLifetimeMillis=0 keepaliveMillis=2m");
        time.sleep(5_000);
        database.links.get(0).dead = true;

        time.sleep(120_000);

        assertThat(database.links.get(0).isClosed()).isTrue();
    }

    @Test
    void aBorrowThatNeedsNoRoundEndsTheRest() {
        start(NOTHING_DUE + "validateAfterIdleMillis=1h leakThresholdMillis=5s");
        time.sleep(600_000);

        borrow();
        time.sleep(6_000);

        assertThat(events(PoolEvent.Kind.LEAK)).hasSize(1);
    }

    @Test
    void aChangedSettingEndsTheRest() {
        start(NOTHING_DUE + "bucketSize=2");
        time.sleep(600_000);

        configure("minBuckets=0");
        time.sleep(DELAY + 2_000);

        assertThat(picture()).isEmpty();
    }
}
