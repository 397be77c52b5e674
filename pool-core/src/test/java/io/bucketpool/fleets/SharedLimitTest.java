package io.bucketpool.fleets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketPool;
import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.PoolEvent;
import io.bucketpool.PoolSettings;
import io.bucketpool.SharedLimitSnapshot;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.UnpooledConnection;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Who gets the connections of a shared limit, and what failures do to it. */
@Tag("rules")
class SharedLimitTest extends SimulatedFleet {
    @Test
    void oneBusyMemberGetsAllThatTheOthersDoNotNeed() {
        IntStream.range(0, 8).forEach(idle -> new Member("sharedLimit=40 minBuckets=0"));
        Member light = new Member("sharedLimit=40 minBuckets=0").load(2);
        time.sleep(1_000);

        Member busy = new Member().load(60);
        time.sleep(2_000);

        assertThat(busy.open()).isEqualTo(38);
        assertThat(light.open()).isEqualTo(2);
        assertThat(busy.shared()).isEqualTo(new SharedLimitSnapshot("fleet", 40, 4, 38, 40, 2, true, ""));
        assertThat(database.controls).hasSize(10);
    }

    @Test
    void theBucketsFollowTheLoadAheadOfTheirDelay() {
        Member first = new Member("sharedLimit=40 minBuckets=0").load(40);
        Member second = new Member("sharedLimit=40 minBuckets=0");
        time.sleep(3_000);
        assertThat(first.open()).isEqualTo(40);

        first.load(0);
        second.load(40);
        time.sleep(2_000);

        assertThat(second.firstServedAfter).isBetween(0L, 1_500L);
        assertThat(second.open()).isGreaterThanOrEqualTo(39);
        time.sleep(5_000);
        assertThat(List.of(
                        first.pool.snapshot().activeBuckets(),
                        second.pool.snapshot().activeBuckets()))
                .containsExactly(0, 10);
    }

    @Test
    void busyMembersConvergeOnEvenSharesAndThenTradeNothing() {
        for (int count = 0; count < 3; count++) {
            Member newcomer = new Member().load(45);
            time.sleep(3_000);
            assertThat(newcomer.firstServedAfter).isBetween(0L, 1_500L);
        }
        assertThat(members).map(Member::open).containsExactlyInAnyOrder(13, 13, 14);
        int connects = database.lending.links.size();

        time.sleep(15_000);

        assertThat(database.lending.links).hasSize(connects);
    }

    @Test
    void aModestNewcomerCostsABusyMemberOnlyWhatItUses() {
        new Member().load(60);
        time.sleep(2_000);
        new Member().load(8);
        time.sleep(4_000);
        int connects = database.lending.links.size();

        new Member("sharedLimit=40 minBuckets=0").load(3);
        time.sleep(6_000);

        assertThat(members).map(Member::open).containsExactly(29, 8, 3);
        assertThat(database.lending.links).hasSize(connects + 3);
    }

    @Test
    void aNewcomerIsNotLeftWaitingForLongHeldConnections() throws Exception {
        allowed = 8;
        Member first = new Member("sharedLimit=8 autoDefragment=false autoPromote=false");
        List<Lease<Link>> held = new ArrayList<>();
        while (held.size() < 8) {
            held.add(first.pool.borrow());
        }
        held.subList(0, 4).forEach(Lease::close);
        first.load(10);
        time.sleep(2_000);

        Member second = new Member("sharedLimit=8 minBuckets=0").load(2);
        time.sleep(2_000);

        assertThat(second.open()).isEqualTo(2);
        assertThat(held.subList(4, 8)).allMatch(Lease::isOpen);
    }

    @Test
    void aNewcomerIsServedThoughTheMemberOverItsShareCanGiveNothingUp() throws Exception {
        Member stuck = new Member();
        for (int held = 0; held < 30; held++) {
            stuck.pool.borrow();
        }
        new Member().load(10);
        time.sleep(3_000);

        Member newcomer = new Member().load(20);
        time.sleep(4_000);

        assertThat(newcomer.firstServedAfter).isBetween(0L, 2_500L);
        assertThat(members).map(Member::open).containsExactly(30, 5, 5);
    }

    @Test
    void moreBusyMembersThanPermitsTakeTurns() {
        allowed = 4;
        IntStream.range(0, 7).forEach(index -> new Member("sharedLimit=4").load(1));

        time.sleep(45_000);

        assertThat(members).allMatch(member -> member.pool.statistics().borrows() > 30);
    }

    @Test
    void recoveryGetsOneConnectionPastTheLimitIfNoneComesBack() throws Exception {
        allowed = 41;
        Member blocked = new Member();
        for (int held = 0; held < 40; held++) {
            blocked.pool.borrow();
        }

        Internals.engine(new Member().pool).connectUnpooled().close();

        assertThat(database.lending.mostAtOnce).isEqualTo(41);
    }

    @Test
    void aRefusedLoginIsTriedAgainForBorrowersThatFailFast() {
        database.refusesLogins = true;
        Member member = new Member("sharedLimit=40 failFast=true");
        time.sleep(100);
        database.refusesLogins = false;
        time.sleep(16_000);

        assertThatThrownBy(member.pool::borrow).hasMessageContaining("wrong password");
        time.sleep(1_100);

        assertThat(member.open()).isEqualTo(4);
    }

    @Test
    void withoutNodesTheCountLeavesAServerThatHasSteppedDown() {
        database.role = Role.PRIMARY;
        new Member();
        time.sleep(20_000);
        assertThat(database.controlAttempts).hasSize(1);

        database.role = Role.REPLICA;
        time.sleep(6_000);

        assertThat(database.controlAttempts).hasSizeBetween(2, 3);
    }

    @Test
    void aMemberGivesUpAPermitOnlyATenthOfASecondAfterItsConnectionSoThatTheDatabaseCanEndTheSession() {
        new Member().load(60);
        time.sleep(2_000);
        new Member().load(60);

        long[] open = new long[400];
        for (int step = 0; step < open.length; step++) {
            time.sleep(5);
            open[step] = database.lending.open();
            long sessions =
                    Arrays.stream(open, Math.max(0, step - 19), step + 1).max().orElseThrow();
            assertThat(database.locks.keySet().stream()
                            .filter(lock -> lock % 3 == 0)
                            .count())
                    .as("permits at %d ms", time.millis())
                    .isGreaterThanOrEqualTo(sessions);
        }
        assertThat(members).map(Member::open).containsExactly(20, 20);
    }

    @Test
    void theShareOfAKilledMemberIsFreeAtOnceAndItsFloorWhenItHasNotComeBack() throws Exception {
        Member doomed = new Member();
        Member survivor = new Member().load(40);
        for (int held = 0; held < 20; held++) {
            doomed.pool.borrow();
        }
        time.sleep(2_000);
        assertThat(survivor.open()).isEqualTo(20);

        doomed.connector.kill();
        time.sleep(300);
        assertThat(survivor.open()).isEqualTo(36);

        time.sleep(10_500);
        assertThat(survivor.open()).isEqualTo(40);
    }

    @Test
    void aMemberWithoutItsControlConnectionServesOnDoesNotGrowAndThenGivesWay() {
        Member cutOff = new Member().load(12);
        time.sleep(2_000);
        int had = cutOff.open();
        allowed = 40 + had;

        cutOff.connector.refusesControl = true;
        cutOff.connector.control.end();
        time.sleep(300);
        cutOff.load(30);
        Member other = new Member().load(60);
        time.sleep(3_000);

        assertThat(List.of(cutOff.open(), other.open())).containsExactly(had, 40);
        assertThat(cutOff.shared().problem()).contains("control connection");

        cutOff.connector.refusesControl = false;
        time.sleep(8_000);
        assertThat(members).map(Member::open).containsExactly(20, 20);
    }

    @Test
    void aMemberThatWinsItsPermitsBackKeepsItsConnections() {
        Member member = new Member().load(20);
        time.sleep(2_000);
        int connects = database.lending.links.size();

        member.connector.control.end();
        time.sleep(2_000);

        assertThat(member.shared().granted()).isEqualTo(connects);
        assertThat(database.lending.links).hasSize(connects).noneMatch(Link::isClosed);
    }

    @Test
    void afterAFailoverTheFleetRebuildsWithinTheLimit() {
        Server replica = new Server(time);
        database.role = Role.PRIMARY;
        servers = List.of(database, replica);
        new Member().load(40);
        new Member().load(40);
        time.sleep(3_000);

        database.role = Role.REPLICA;
        replica.role = Role.PRIMARY;
        time.sleep(1_000);
        assertThat(ended).as("the work on the old primary").isLessThanOrEqualTo(40);
        ended = 0;
        time.sleep(3_000);

        assertThat(members).map(Member::open).containsExactly(20, 20);
        assertThat(replica.sessions()).isEqualTo(42);
        assertThat(database.locks).isEmpty();
    }

    @Test
    void whileMembersDisagreeBothSaySoAndTheLowestLimitHolds() {
        Member first = new Member().load(40);
        Member second = new Member().load(40);
        time.sleep(3_000);

        second.pool.configure(Changes.of("sharedLimit=20"));
        time.sleep(4_000);

        assertThat(members).map(Member::open).containsExactly(10, 10);
        assertThat(first.shared().problem()).isEqualTo("this member has 40 and another has 20, and the lowest holds");
        assertThat(second.shared().problem()).startsWith("another member has more than this one's 20");
        assertThat(first.pool.recentEvents())
                .filteredOn(event -> event.kind() == PoolEvent.Kind.SHARED_LIMIT)
                .hasSize(1);

        second.pool.configure(Changes.of("sharedLimit=40"));
        time.sleep(4_000);
        assertThat(members).map(Member::open).containsExactly(20, 20);
        assertThat(members).allMatch(member -> member.shared().problem().isEmpty());
    }

    @Test
    void theLimitIsTurnedOnAndOffUnderLoad() {
        allowed = 52;
        Member member = new Member("").load(50);
        time.sleep(1_000);
        assertThat(database.controls).isEmpty();

        member.pool.configure(Changes.of("sharedLimit=10"));
        time.sleep(1_000);
        assertThat(database.sessions()).isEqualTo(11);

        member.pool.configure(Changes.of("sharedLimit=0"));
        time.sleep(1_000);
        assertThat(member.open()).isGreaterThanOrEqualTo(50);
        assertThat(database.controls).isEmpty();
    }

    @Test
    void aConnectionAsideHasAPermitToo() throws Exception {
        new Member().load(60);
        Member idle = new Member("sharedLimit=40 minBuckets=0");
        time.sleep(2_000);

        try (UnpooledConnection<Link> aside = Internals.engine(idle.pool).connectUnpooled()) {
            time.sleep(2_000);
            assertThat(aside.connection().isClosed()).isFalse();
            assertThat(idle.shared().granted()).isOne();
        }
    }

    @Test
    void aTimeoutSaysThatTheSharedLimitIsWhy() throws Exception {
        allowed = 3;
        Member first = new Member("sharedLimit=3");
        Member second = new Member("sharedLimit=3 borrowTimeoutMillis=3s");
        first.pool.borrow();
        first.pool.borrow();
        second.pool.borrow();

        assertThatThrownBy(second.pool::borrow)
                .hasMessageContaining(
                        "sharedLimit 3 holds the pool back, with 1 granted to this member and 3 to the whole fleet");
    }

    @Test
    void aMemberThatClosesKeepsItsPermitsUntilItsConnectionsAreGone() {
        database.lending.closeMillis = 200;
        Member leaving = new Member("sharedLimit=40 minBuckets=5");
        time.sleep(500);
        Member staying = new Member().load(20);
        time.sleep(500);

        staying.load(40);
        leaving.pool.close();
        time.sleep(1_000);
        assertThat(staying.open()).isEqualTo(36);

        time.sleep(10_000);
        assertThat(staying.open()).isEqualTo(40);
        assertThat(database.controls).hasSize(1);
    }

    @Test
    void aPoolThatHasNoOneServerToKeepTheCountIsRefused() {
        PoolSettings settings = Changes.settings("sharedLimit=5");

        assertThatThrownBy(() -> BucketPool.start("p", settings, new FakeConnector(time)))
                .hasMessageContaining("session locks");
        assertThatThrownBy(() -> BucketPool.start("p", settings, new FakeCluster(time, 2, Cluster.Wanted.ANY)))
                .hasMessageContaining("nodeRole=primary");
    }
}
