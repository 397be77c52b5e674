package io.bucketpool.fleets;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A fleet in which nobody is short asks the database little, and still misses nothing. */
@Tag("rules")
class QuietFleetTest extends SimulatedFleet {
    @ParameterizedTest
    @CsvSource({"1, 0, 1, 1", "4, 0, 1, 4", "4, 2, 0, 16", "20, 0, 1, 20", "20, 0, 0, 4"})
    void theWholeFleetTakesOneCensusInTwoSeconds(int size, int threads, int minBuckets, int questionsASecond) {
        IntStream.range(0, size).forEach(index -> new Member("sharedLimit=40 minBuckets=" + minBuckets).load(threads));

        assertCostWhenQuiet(questionsASecond);
    }

    @Test
    void itIsQuietAgainAfterAShortage() {
        new Member().load(60);
        new Member().load(60);
        time.sleep(5_000);
        members.forEach(member -> member.load(0));

        assertCostWhenQuiet(8);
    }

    /** The first release takes a ticket, number 1 being the first, and knows nothing of the bell. */
    @Test
    void aMemberThatRingsNoBellIsHeardAllTheSame() throws Exception {
        IntStream.range(0, 4).forEach(index -> new Member("sharedLimit=40 minBuckets=4"));
        time.sleep(60_000);
        assertThat(database.lending.open()).isEqualTo(40);

        Locks old = new FakeCluster(time, servers, Cluster.Wanted.ANY).new Session(database);
        old.take(List.of(1));
        time.sleep(9_000);

        assertThat(database.lending.open()).isLessThan(40);
    }

    @Test
    void aLowerLimitReachesEveryMember() {
        IntStream.range(0, 4).forEach(index -> new Member("sharedLimit=40 minBuckets=2"));
        time.sleep(60_000);

        members.get(0).pool.configure(Changes.of("sharedLimit=20"));
        time.sleep(10_000);

        assertThat(members).allMatch(member -> member.shared().limit() == 20 && member.open() == 5);
    }

    @Test
    void theLimitStaysMarkedWhenTheMemberThatMarkedItLeaves() {
        Member first = new Member("sharedLimit=20 minBuckets=0");
        time.sleep(1_000);
        new Member("sharedLimit=20 minBuckets=0");
        time.sleep(10_000);
        first.pool.close();
        time.sleep(6_000);

        Member generous = new Member().load(40);
        time.sleep(3_000);

        assertThat(generous.open()).isEqualTo(20);
    }
}
