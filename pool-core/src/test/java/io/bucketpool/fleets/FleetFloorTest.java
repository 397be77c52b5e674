package io.bucketpool.fleets;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each live member of a fleet keeps, whatever the others do. */
@Tag("rules")
class FleetFloorTest extends SimulatedFleet {
    private static final String PATIENT = "sharedLimit=20 borrowTimeoutMillis=10m";

    @BeforeEach
    void twenty() {
        allowed = 20;
    }

    @ParameterizedTest
    @CsvSource({
        "bucketSize=8, 1, 8",
        "bucketSize=2 minBuckets=3, 1, 6",
        "bucketSize=8 minBuckets=2, 1, 10",
        "bucketSize=8, 3, 5",
        "bucketSize=8, 19, 1",
        "bucketSize=8 maxPoolSize=16 connectionLimit=4, 1, 3",
        "minBuckets=0, 1, 0"
    })
    void aLeakLeavesEachQuietMemberItsMinBucketsWithinAnEvenShare(String settings, int count, int floor)
            throws Exception {
        List<Member> quiet = IntStream.range(0, count)
                .mapToObj(index -> new Member("sharedLimit=20 borrowTimeoutMillis=100 " + settings))
                .toList();
        Member leaking = new Member(PATIENT);
        time.sleep(7_000);

        leaking.leak(20);
        time.sleep(90_000);

        assertThat(leaking.open()).isEqualTo(20 - count * floor);
        for (Member member : quiet) {
            assertThat(member.shared().floor()).isEqualTo(floor);
            assertThat(member.shared().holdsBack()).isFalse();
            for (int held = 0; held < floor; held++) {
                member.pool.borrow();
            }
        }
    }

    @Test
    void aBusyMemberGivesAnIdleNewcomerItsFloor() {
        new Member(PATIENT).load(40);
        time.sleep(3_000);

        new Member(PATIENT);
        time.sleep(2_000);

        assertThat(members).map(Member::open).containsExactly(16, 4);
    }

    @Test
    void idleMembersMakeRoomForANewcomerAndThenTradeNothing() {
        IntStream.range(0, 2).forEach(index -> new Member(PATIENT + " minBuckets=5"));
        time.sleep(60_000);

        Member newcomer = new Member(PATIENT).load(20);
        time.sleep(4_000);
        int connects = database.lending.links.size();
        time.sleep(30_000);

        assertThat(newcomer.firstServedAfter).isBetween(0L, 2_000L);
        assertThat(members).map(Member::open).containsExactly(6, 6, 8);
        assertThat(database.lending.links).hasSize(connects);
    }

    @Test
    void withMoreIdleMembersThanPermitsOneThatIsUsedIsStillServed() {
        allowed = 4;
        IntStream.range(0, 7).forEach(index -> new Member("sharedLimit=4"));
        time.sleep(30_000);
        int connects = database.lending.links.size();
        time.sleep(30_000);
        assertThat(database.lending.links).hasSize(connects);

        Member late = new Member("sharedLimit=4").load(1);
        time.sleep(5_000);

        assertThat(late.firstServedAfter).isBetween(0L, 4_000L);
    }

    @Test
    void theFloorOutlastsTheReplacingOfItsConnections() {
        Member quiet = quietBesideALeak(" maxLifetimeMillis=30s");

        operations(quiet.pool).flush();
        time.sleep(90_000);

        assertThat(quiet.open()).isEqualTo(4);
    }

    @Test
    void aFloorAsHighAsConnectionLimitOutlastsARenewal() {
        Member quiet = quietBesideALeak(" connectionLimit=5");
        database.loginMillis = 500;

        operations(quiet.pool).flush();
        time.sleep(30_000);

        assertThat(members).map(Member::open).containsExactly(4, 16);
    }

    @Test
    void aMemberWithNoPermitIsRenewedBesideALeak() {
        Member empty = new Member("sharedLimit=20 minBuckets=0");
        new Member(PATIENT).leak(20);
        time.sleep(10_000);
        List<FakeCluster.Session> before = List.copyOf(database.controls);

        operations(empty.pool).flush();
        time.sleep(10_000);

        assertThat(database.controls).hasSize(2).filteredOn(before::contains).hasSize(1);
        assertThat(empty.shared().holdsBack()).isFalse();
    }

    @Test
    void theFloorOutlastsALostControlConnection() {
        Member quiet = quietBesideALeak("");

        quiet.connector.refusesControl = true;
        quiet.connector.control.end();
        time.sleep(4_000);
        quiet.connector.refusesControl = false;
        time.sleep(30_000);

        assertThat(members).map(Member::open).containsExactly(4, 16);
        assertThat(database.lending.links).noneMatch(Link::isClosed);
    }

    @Test
    void theFloorOutlastsALongOutageFromWhichTheLeakingMemberIsBackFirst() {
        Member quiet = quietBesideALeak("");

        List.copyOf(database.controls).forEach(FakeCluster.Session::end);
        members.forEach(member -> member.connector.refusesControl = true);
        time.sleep(60_000);
        members.get(1).connector.refusesControl = false;
        while (members.get(1).shared().granted() == 0) {
            time.sleep(100);
        }
        time.sleep(1_000);
        quiet.connector.refusesControl = false;
        time.sleep(30_000);

        assertThat(members).map(Member::open).containsExactly(4, 16);
    }

    @Test
    void theFloorOutlastsAFailoverThatTheLeakingMemberFollowsFirst() {
        Server replica = new Server(time);
        database.role = Role.PRIMARY;
        servers = List.of(database, replica);
        Member quiet = quietBesideALeak("");
        operations(quiet.pool).drainNode("b");

        database.role = Role.REPLICA;
        replica.role = Role.PRIMARY;
        time.sleep(4_000);
        operations(quiet.pool).resumeNode("b");
        time.sleep(30_000);

        assertThat(quiet.open()).isEqualTo(4);
        assertThat(replica.lending.open()).isEqualTo(20);
    }

    private Member quietBesideALeak(String settings) {
        Member quiet = new Member(PATIENT + settings);
        time.sleep(7_000);
        new Member(PATIENT).leak(40);
        time.sleep(3_000);
        assertThat(members).map(Member::open).containsExactly(4, 16);
        return quiet;
    }
}
