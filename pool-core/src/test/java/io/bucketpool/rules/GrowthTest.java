package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Growth by the bucket. */
@Tag("rules")
class GrowthTest extends SimulatedPool {
    @Test
    void aWholeBucketOpensInParallelWhenNothingIsFree() {
        start("bucketSize=4");
        borrow(4);
        assertThat(picture()).isEqualTo("####");
        database.connectMillis = 150;

        Borrower fifth = borrower();
        assertThat(picture()).isEqualTo("#### ++++");
        time.sleep(150);

        assertThat(fifth.waited).isEqualTo(150);
        assertThat(picture()).isEqualTo("#### #...");
    }

    @Test
    void aBorrowerTakesAReturnedConnectionIfThatComesFirst() {
        start("bucketSize=2");
        List<Lease<Link>> held = borrow(2);
        database.connectMillis = 150;
        Borrower third = borrower();

        time.sleep(5);
        giveBack(held.subList(0, 1));
        time.sleep(200);

        assertThat(third.waited).isEqualTo(5);
        assertThat(picture()).isEqualTo("## ..");
    }

    @Test
    void connectsUnderWayCountAsSupply() {
        database.connectMillis = 500;
        start("bucketSize=4 minBuckets=0");
        borrowers(4, 0);
        time.sleep(1_000);
        assertThat(picture()).isEqualTo("####");
    }

    @Test
    void aSpikeOfShortRequestsAddsOneBucket() {
        start("bucketSize=5 maxPoolSize=50");
        database.connectMillis = 150;
        List<Borrower> spike = borrowers(50, 2);
        time.sleep(1_000);

        assertThat(spike).allMatch(borrower -> borrower.lease != null && borrower.waited <= 18);
        assertThat(database.links).hasSize(10);
    }

    @Test
    void aSurgeOfLongRequestsGetsAllItsBucketsTogether() {
        start("bucketSize=5 maxPoolSize=100");
        database.connectMillis = 150;
        List<Borrower> surge = borrowers(48, 1_000);
        time.sleep(500);

        assertThat(surge).allMatch(borrower -> borrower.lease != null && borrower.waited <= 170);
        assertThat(database.links).hasSize(50);
    }

    @Test
    void aDatabaseThatIsSlowToLogInIsNotFloodedForAQueueThatWillDrainFirst() {
        database.connectMillis = 2_000;
        start("bucketSize=5 maxPoolSize=50");
        time.sleep(2_000);
        List<Borrower> spike = borrowers(50, 100);
        time.sleep(5_000);

        assertThat(spike).allMatch(borrower -> borrower.lease != null && borrower.waited <= 900);
        assertThat(database.attemptTimes).hasSize(10);
    }

    @Test
    void aSurgeOnSlowLoginsWaitsAnEighthOfAConnectLonger() {
        database.connectMillis = 2_000;
        start("bucketSize=5 maxPoolSize=50");
        time.sleep(2_000);
        List<Borrower> surge = borrowers(48, 10_000);
        time.sleep(5_000);

        assertThat(surge).allMatch(borrower -> borrower.lease != null && borrower.waited <= 2_250);
    }

    @Test
    void noMoreThanMaxConcurrentConnectsRunAtOnce() {
        database.connectMillis = 100;
        start("bucketSize=8 minBuckets=2 maxConcurrentConnects=3");
        time.sleep(600);

        assertThat(database.mostConnecting).isEqualTo(3);
        assertThat(database.open()).isEqualTo(16);
    }

    @Test
    void halfABucketServesAndTheRestIsTriedAgain() {
        database.capacity = 2;
        start("bucketSize=4");
        borrow(2);
        assertThat(picture()).isEqualTo("##__");

        database.capacity = 100;
        time.sleep(200);
        assertThat(picture()).isEqualTo("##..");
    }

    @Test
    void aConnectThatOutlastsItsTimeoutIsStillAdopted() {
        database.connectMillis = 300;
        start("bucketSize=2 borrowTimeoutMillis=100");
        time.sleep(1_000);

        assertThat(picture()).isEqualTo("..");
        assertThat(database.open()).isEqualTo(2);
    }

    @Test
    void aConnectThatEndsAfterItsBucketWasReclaimedIsClosed() {
        database.connectMillis = 100;
        start("bucketSize=2");
        operations(pool).drain();
        time.sleep(200);

        assertThat(picture()).isEmpty();
        assertThat(database.links).hasSize(2).allMatch(Link::isClosed);
    }

    @Test
    void aStuckConnectDoesNotKeepAWaiterFromANewBucket() {
        start("bucketSize=2");
        borrow();
        database.connectMillis = FakeConnector.HANG;
        operations(pool).flush();
        assertThat(picture()).isEqualTo("#+");
        database.connectMillis = 0;

        borrow();

        assertThat(picture()).isEqualTo("#+ #.");
    }

    @Test
    void aBucketIsNotReclaimedWhileABorrowerWaitsForItsConnects() {
        start("reclaimDelayMillis=200 sweepIntervalMillis=100");
        borrow(8);
        database.connectMillis = 1_000;

        Borrower waiter = borrower();
        time.sleep(1_001);

        assertThat(waiter.lease).isNotNull();
        assertThat(activeIds()).containsExactly(0L, 1L);
        assertThat(database.attemptTimes).hasSize(16);
    }
}
