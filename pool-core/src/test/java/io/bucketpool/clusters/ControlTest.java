package io.bucketpool.clusters;

import static io.bucketpool.internal.settings.Cluster.Wanted.ANY;
import static io.bucketpool.internal.settings.Cluster.Wanted.PRIMARY;
import static io.bucketpool.internal.settings.Cluster.Wanted.REPLICA;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.NodeSnapshot.Role;
import io.bucketpool.PoolEvent.Kind;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How control connections tell a slow login or a queue from a silence. */
@Tag("rules")
class ControlTest extends SimulatedCluster {
    private static final String FLEET = "sharedLimit=8";

    @ParameterizedTest
    @CsvSource({"6000, ''", "6000, sharedLimit=8", "14000, ''", "29000, ''", "29000, sharedLimit=8"})
    void slowLoginsAreWaitedForWithNoWarning(long loginMillis, String fleet) {
        prepare(fleet);
        cluster.servers.forEach(server -> server.loginMillis = loginMillis);
        start(fleet + " connectTimeoutMillis=30s borrowTimeoutMillis=70s");

        Borrower first = borrower();
        time.sleep(2 * loginMillis + 200);

        assertThat(first.lease).isNotNull();
        time.sleep(30_000);
        assertThat(a.controls).hasSize(1);
        assertThat(warnings()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({"connectionLimit=5, 5", "sharedLimit=4, 5"})
    void theLoginsThatASlowStartLeavesOverCountTowardTheLimits(String limit, int most) {
        prepare(FLEET);
        a.loginMillis = 12_000;
        start("sharedLimit=8 " + limit);

        time.sleep(40_000);

        assertThat(a.mostSessions).isEqualTo(most);
        assertThat(a.lending.open()).isEqualTo(4);
    }

    @ParameterizedTest
    @CsvSource({"'', true", "'', false", "sharedLimit=8, true", "sharedLimit=8, false"})
    void aSlowLoginAfterALostConnectionIsNoSilence(String fleet, boolean slowFromTheStart) {
        prepare(fleet);
        a.loginMillis = slowFromTheStart ? 6_000 : 0;
        start(fleet + " maxPoolSize=4");
        List<Lease<Link>> held = borrow(slowFromTheStart ? 4 : 2);
        time.sleep(20_000);
        List<String> before = warnings();

        a.loginMillis = 6_000;
        a.controls.get(0).end();
        time.sleep(30_000);

        assertThat(warnings()).isEqualTo(before).isEmpty();
        assertThat(a.controls).hasSize(1);
        assertThat(held).allMatch(Lease::isOpen);
        assertThat(a.lending.links).hasSize(4).noneMatch(Link::isClosed);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", FLEET})
    void aLoginThatOutlastsTheConnectTimeoutIsNamedInTheWarning(String fleet) {
        prepare(fleet);
        a.loginMillis = 60_000;
        start(fleet + " connectTimeoutMillis=10s");

        time.sleep(10_100);

        assertThat(events(fleet.isEmpty() ? Kind.NODE_DOWN : Kind.SHARED_LIMIT))
                .singleElement()
                .asString()
                .containsAnyOf("timed out", "did not finish within 10 s");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withSlowLoginsASilentPrimaryIsStillLeftWithinTwoSeconds(boolean behindAProxy) {
        prepare(PRIMARY);
        cluster.servers.forEach(server -> server.loginMillis = 6_000);
        start("");
        time.sleep(20_000);

        a.full = behindAProxy;
        a.silent = !behindAProxy;
        b.role = Role.PRIMARY;
        time.sleep(1_600);

        assertThat(states()).isEqualTo("SILENT SERVING STANDBY");
    }

    @ParameterizedTest
    @CsvSource({"'', 300", "'', 7000", "'', 33000", "'', 90000", "sharedLimit=8, 7000", "sharedLimit=8, 47000"})
    void theEndOfASilenceIsNoticedWithinFiveSeconds(String fleet, long silentFor) {
        prepare(fleet);
        start(fleet);
        time.sleep(300);
        a.fallSilent();
        time.sleep(silentFor);

        a.silent = false;
        time.sleep(5_100);

        assertThat(states()).doesNotContain("SILENT", "DOWN");
        assertThat(pool.snapshot().shared().problem()).isEmpty();
        time.sleep(40_000);
        assertThat(a.controls).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"'', maxPoolSize=4", "'', connectionLimit=7", "sharedLimit=4, maxPoolSize=4"})
    void connectsThatASilenceHasSwallowedHoldUpNobodyAfterIt(String fleet, String limit) {
        prepare(fleet);
        start(fleet + " " + limit);
        time.sleep(300);
        a.lending.connectMillis = 25_000;
        a.lending.links.forEach(link -> link.dead = true);
        borrow().markBroken();
        time.sleep(100);
        a.fallSilent();
        time.sleep(3_000);

        a.silent = false;
        a.lending.connectMillis = 0;
        Borrower next = borrower();
        time.sleep(7_500);

        assertThat(a.lending.connecting).isEqualTo(3);
        assertThat(next.lease).isNotNull();
        time.sleep(30_000);
        assertThat(a.lending.open()).isEqualTo(4);
    }

    @Test
    void aNodeThatIsSilentAtTheStartIsNoticedSoonAndHoldsUpNoReader() {
        prepare(REPLICA);
        b.silent = true;
        c.silent = true;
        start("");

        time.sleep(3_100);
        assertThat(states()).isEqualTo("SERVING UNKNOWN UNKNOWN");
        b.silent = false;
        time.sleep(3_000);

        assertThat(states()).isEqualTo("STANDBY SERVING UNKNOWN");
    }

    @Test
    void aFullProxyCostsNoWorkAndNoConnection() {
        start(PRIMARY, "validateAfterIdleMillis=1h keepaliveMillis=0");
        List<Lease<Link>> held = borrow(3);

        a.full = true;
        time.sleep(25_000);
        assertThat(states()).startsWith("SERVING");
        assertThat(warnings()).isEmpty();
        time.sleep(70_000);

        assertThat(events(Kind.NODE_DOWN)).isEmpty();
        assertThat(events(Kind.OUTAGE)).isNotEmpty();
        assertThat(nodeOf(borrow())).isEqualTo("a");
        assertThat(held).allMatch(Lease::isOpen);
        assertThat(a.lending.links).hasSize(4).noneMatch(Link::isClosed);
        a.full = false;
        time.sleep(100);
        assertThat(states()).startsWith("SERVING");
    }

    @Test
    void aPauseOfTheJvmBehindAFullProxyAbortsNothing() {
        start(PRIMARY, "");
        List<Lease<Link>> held = borrow(3);
        a.full = true;
        time.sleep(8_150);

        time.pause(35_000);
        time.sleep(5_000);

        assertThat(held).allMatch(Lease::isOpen);
    }

    @Test
    void aNodeBehindAFullProxyIsLeftForOthersAndItsWorkFinishes() {
        start(ANY, "bucketCount=3");
        List<Lease<Link>> held = borrow(12);

        c.full = true;
        time.sleep(1_600);
        assertThat(states()).isEqualTo("SERVING SERVING SILENT");
        time.sleep(70_000);

        assertThat(held).allMatch(Lease::isOpen);
    }

    @Test
    void loginsThatHangAbortNothingUnlessAnOpenConnectionHasFallenSilentToo() {
        start(PRIMARY, "maxPoolSize=4");
        List<Lease<Link>> held = borrow(4);

        a.loginMillis = FakeConnector.HANG;
        a.controls.get(0).end();
        time.sleep(70_000);

        assertThat(held).allMatch(Lease::isOpen);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", FLEET})
    void aDatabaseThatIsTooFullForTheControlConnectionStillLends(String fleet) {
        prepare(fleet);
        start(fleet);
        Lease<Link> held = borrow();

        cluster.refusesControl = true;
        a.controls.get(0).end();
        time.sleep(70_000);

        assertThat(held.isOpen()).isTrue();
        assertThat(borrow(3)).hasSize(3);
        assertThat(warnings()).isNotEmpty().allMatch(line -> line.contains("too many clients"));
    }

    @Test
    void aLoginThatEndsAfterThePoolHasClosedIsClosed() {
        prepare(ANY);
        a.loginMillis = 20_000;
        start("");

        pool.close();
        time.sleep(30_000);

        assertThat(cluster.servers).allMatch(server -> server.sessions() == 0);
    }

    /** Three nodes, or one server for a fleet. */
    private void prepare(String fleet) {
        prepare(PRIMARY);
        if (!fleet.isEmpty()) {
            cluster = new FakeCluster(time, List.of(a), PRIMARY);
        }
    }

    private List<String> warnings() {
        return List.of(Kind.NODE_DOWN, Kind.OUTAGE, Kind.SHARED_LIMIT).stream()
                .flatMap(kind -> events(kind).stream())
                .toList();
    }
}
