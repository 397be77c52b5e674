package io.bucketpool.fleets;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Depth;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Fleets of up to 200 members. */
class LargeFleetTest extends SimulatedFleet {
    @Test
    @Tag("deep")
    void aQuietOneTakesOneCensusInTwoSecondsAndStillServesANewcomer() {
        allowed = 600;
        IntStream.range(0, 200).forEach(index -> new Member("sharedLimit=600"));
        assertCostWhenQuiet(40);

        Member newcomer = new Member("sharedLimit=600").load(2);
        time.sleep(3_000);

        assertThat(newcomer.firstServedAfter).isBetween(0L, 2_000L);
    }

    @ParameterizedTest
    @ValueSource(ints = {40, 200})
    @Tag("usual")
    @Tag("deep")
    void aBusyOneFollowsItsLoadAtTwoCensusesASecondForEachMember(int size) {
        (size < 200 ? Depth.USUAL : Depth.DEEP).assume();
        allowed = 3 * size;
        IntStream.range(0, size).forEach(index -> new Member("minBuckets=0 sharedLimit=" + allowed).load(1));
        List<Member> early = members.subList(0, size / 10);
        List<Member> late = members.subList(size - size / 10, size);
        early.forEach(member -> member.load(30));
        time.sleep(5_000);
        assertThat(early).map(Member::open).containsOnly(21);

        early.forEach(member -> member.load(1));
        late.forEach(member -> member.load(30));
        time.sleep(9_000);
        assertThat(late).map(Member::open).containsOnly(21);

        int before = database.censuses;
        time.sleep(3_000);
        assertThat((database.censuses - before) / 3.0 / size).isBetween(1.9, 2.1);
    }
}
