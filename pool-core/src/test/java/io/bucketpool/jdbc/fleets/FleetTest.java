package io.bucketpool.jdbc.fleets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.jdbc.Pools;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fleets of real JVMs under load and failures. */
class FleetTest extends RealFleet {
    @ParameterizedTest
    @EnumSource
    @Tag("usual")
    @Tag("deep")
    void theConnectionsFollowTheLoadBetweenAPlainPoolAndAnXaPool(Kind kind) throws Exception {
        (kind == Kind.POSTGRESQL ? Depth.USUAL : Depth.DEEP).assume();
        launch(kind);
        FleetMember plain = member(server.url(DATABASE), "minBuckets=0");
        FleetMember xa = member(server.url(DATABASE), kind.xa, "minBuckets=0");

        plain.load(20);
        awaitOpen(plain, LIMIT);
        xa.load(20);
        awaitOpen(xa, LIMIT / 2);
        judge.settleAt(LIMIT + 2);
        plain.load(0);
        eventually().until(() -> xa.report().open() >= LIMIT - 1);

        assertThat(plain.report().failed() + xa.report().failed()).isZero();
        judge.assertMostLent().isEqualTo(LIMIT);
        judge.assertMostInAll().isEqualTo(LIMIT + 2);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void aPausedMemberKeepsItsShareAKilledOneFreesItAndARestartIsOutlived(Kind kind) throws Exception {
        launch(kind);
        List<FleetMember> fleet =
                List.of(member(server.url(DATABASE)), member(server.url(DATABASE)), member(server.url(DATABASE)));
        loadEvenly(fleet);
        judge.settleAt(LIMIT + 3);

        fleet.get(0).signal("STOP");
        await().during(Duration.ofSeconds(7)).until(() -> fleet.get(1).report().open() == LIMIT / 3);
        fleet.get(0).signal("CONT");
        awaitServed(fleet.get(0));
        assertThat(fleet.get(0).report().failed()).isZero();

        fleet.get(0).close();
        awaitOpen(fleet.get(1), LIMIT / 2);
        assertThat(fleet.get(1).report().failed()).isZero();
        judge.assertMostInAll().isEqualTo(LIMIT + 3);

        server.stop();
        server.start();
        for (FleetMember member : fleet.subList(1, 3)) {
            awaitServed(member);
            awaitOpen(member, LIMIT / 2);
        }
        judge.settleAt(LIMIT + 2);
        judge.assertMostLent().isEqualTo(LIMIT);
    }

    /** A starved JVM is slow enough for this. A newcomer has no permit yet, so its second login comes on top of the limit. */
    @Test
    @Tag("deep")
    void aNewcomerWhoseLoginHangsTriesAnotherBesideItAndTheFleetLendsNoMore() throws Exception {
        launch(Kind.POSTGRESQL);
        FleetMember first = member(server.url(DATABASE));
        loadEvenly(List.of(first));
        judge.settleAt(LIMIT + 1);
        Relay relay = keep(Relay.to(server.port()));
        relay.delay(Duration.ofMillis(300));

        FleetMember newcomer = member(server.url(relay.port(), DATABASE));
        eventually().until(() -> server.sessions(DATABASE) > LIMIT + 1);
        relay.silence();
        relay.heal();

        awaitOpen(newcomer, FLOOR);
        judge.assertMostInAll().isGreaterThan(LIMIT + 2);
        relay.resetDead();
        judge.settleAt(LIMIT + 2);
        judge.assertMostLent().isEqualTo(LIMIT);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void aMemberBehindASilentNetworkKeepsItsShareAndTakesItBackFromItsOwnDeadSession(Kind kind) throws Exception {
        launch(kind);
        Relay relay = keep(Relay.to(server.port()));
        String timeout = kind == Kind.POSTGRESQL ? "socketTimeout=3" : "socketTimeout=3000";
        FleetMember cutOff = member(server.url(relay.port(), DATABASE), "driverProperties=" + timeout);
        FleetMember other = member(server.url(DATABASE));
        loadEvenly(List.of(cutOff, other));
        judge.settleAt(LIMIT + 2);

        relay.silence();
        await().during(Duration.ofSeconds(8)).until(() -> other.report().open() == LIMIT / 2);
        judge.assertMostInAll().isEqualTo(LIMIT + 2);

        relay.heal();
        awaitServed(cutOff);
        awaitOpen(cutOff, LIMIT / 2);
        // The database still believes in the connections that the silence killed.
        judge.assertMostLent().isBetween(LIMIT, LIMIT + LIMIT / 2);
        relay.resetDead();
        judge.settleAt(LIMIT + 2);
        assertThat(other.report().failed()).isZero();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    @Tag("deep")
    void afterAFailoverTheFleetRebuildsOnTheNewPrimary(Kind kind) throws Exception {
        Replication cluster = keep(kind == Kind.POSTGRESQL ? Replication.ofPostgres(2) : Replication.ofMariaDb(2));
        judge(cluster.server(1));
        String[] nodes = {"nodes=" + cluster.nodes(), "nodeRole=primary"};
        List<FleetMember> fleet = List.of(member(cluster.url(), nodes), member(cluster.url(), nodes));
        loadEvenly(fleet);

        cluster.server(0).crash();
        cluster.promote(1);

        eventually().until(() -> server.sessions(DATABASE) == LIMIT + 2);
        for (FleetMember member : fleet) {
            awaitServed(member);
            awaitOpen(member, LIMIT / 2);
        }
        judge.settleAt(LIMIT + 2);
        judge.assertMostLent().isEqualTo(LIMIT);
    }

    @ParameterizedTest
    @EnumSource
    @Tag("deep")
    void fleetsOfAnotherNameOrDatabaseAreApartAndTheLargestLimitWorks(Kind kind) throws Exception {
        launch(kind);
        Pools pools = keep(new Pools());
        String odd = "it's \\ \"odd\"; --";

        for (JdbcPool pool : List.of(
                pool(pools, server.url(DATABASE), odd, 1),
                pool(pools, server.url(DATABASE), "other", 1),
                pool(pools, server.createDatabase("elsewhere"), odd, 1),
                pool(pools, server.url(DATABASE), "large", 10_000))) {
            keep(pool.getConnection());
        }

        assertThatThrownBy(pool(pools, server.url(DATABASE), odd, 1)::getConnection)
                .hasMessageContaining("sharedLimit 1 holds the pool back");
    }

    @Test
    @Tag("deep")
    void pgBouncerIsRefusedWithTheReasonUnlessItPoolsSessions() throws Exception {
        launch(Kind.POSTGRESQL);
        Pools pools = keep(new Pools());
        try (PgBouncer sessions = new PgBouncer((Postgres) server, "session")) {
            pool(pools, server.url(sessions.port(), DATABASE), "a", 4)
                    .getConnection()
                    .close();
        }
        try (PgBouncer transactions = new PgBouncer((Postgres) server, "transaction")) {
            assertThatThrownBy(pool(pools, server.url(transactions.port(), DATABASE), "b", 4)::getConnection)
                    .hasMessageContainingAll("sharedLimit is refused", "pool_mode");
        }
    }
}
