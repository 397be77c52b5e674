package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.PublishedPool.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.Lease;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.testing.Changes;
import java.util.List;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.AttributeNotFoundException;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PoolMBeanTest {
    @AutoClose
    private final PublishedPool orders = new PublishedPool("pool-mbean");

    /** This pool has no database to share a limit on. */
    static Stream<Setting> changeable() {
        return Setting.live().stream().filter(setting -> setting != Setting.SHARED_LIMIT);
    }

    @Test
    void noFixedSettingCanBeWritten() {
        assertThat(Setting.values())
                .filteredOn(setting -> !setting.isLive())
                .isNotEmpty()
                .allSatisfy(setting -> assertThatThrownBy(
                                () -> SERVER.setAttribute(orders.name, new Attribute(setting.capitalizedKey(), "x")))
                        .isInstanceOf(AttributeNotFoundException.class));
    }

    @ParameterizedTest
    @MethodSource("changeable")
    void everyLiveSettingCanBeReadAndWritten(Setting setting) throws Exception {
        String attribute = setting.capitalizedKey();
        Object before = orders.get(attribute);
        Object after = Changes.otherThan(setting, before);

        SERVER.setAttribute(orders.name, new Attribute(attribute, after));

        assertThat(orders.pool.settings().get(setting)).isEqualTo(after);
        assertThat(orders.get(attribute)).isEqualTo(after);
        assertThat(((CompositeData) orders.get("ConfiguredSettings")).get(setting.key()))
                .isEqualTo(before);
    }

    @Test
    void aBadValueIsRefusedWithItsNameAndWhatIsAllowed() {
        assertThatThrownBy(() -> SERVER.setAttribute(orders.name, new Attribute("BucketSize", 1)))
                .hasRootCauseMessage("bucketSize=1 is refused: it must be a whole number from 2 to 1024");
        assertThatThrownBy(() -> SERVER.setAttribute(orders.name, new Attribute("BucketSize", null)))
                .hasMessageContaining("bucketSize=null is refused");
        assertThatThrownBy(() -> SERVER.setAttribute(orders.name, new Attribute("InUse", 1)))
                .isInstanceOf(AttributeNotFoundException.class)
                .hasMessage("InUse is refused: it is not a writable attribute");
    }

    @Test
    void attributesSetTogetherAreOneChange() throws Exception {
        // Alone, the first would exceed the four buckets allowed.
        AttributeList changes = attributes(new Attribute("MinBuckets", 5), new Attribute("BucketCount", 6));

        assertThat(SERVER.setAttributes(orders.name, changes)).isEqualTo(changes);
        assertThat(orders.get("EffectiveMaxPoolSize")).isEqualTo(12);
    }

    @Test
    void oneBadAttributeRefusesThemAll() {
        PoolSettings before = orders.pool.settings();
        for (Attribute bad : List.of(
                new Attribute("ReclaimWindowPercent", 0), new Attribute("Idle", 1), new Attribute("BucketCount", 7))) {
            assertThatThrownBy(
                            () -> SERVER.setAttributes(orders.name, attributes(new Attribute("BucketCount", 6), bad)))
                    .rootCause()
                    .isInstanceOf(IllegalArgumentException.class)
                    .message()
                    .startsWithIgnoringCase(bad.getName());
        }
        assertThat(orders.pool.settings()).isEqualTo(before);
    }

    @Test
    void gaugesAndCountersFollowThePool() throws Exception {
        orders.borrow(3);

        AttributeList expected = attributes(
                new Attribute("InUse", 3),
                new Attribute("Idle", 1),
                new Attribute("Open", 4),
                new Attribute("Waiting", 0),
                new Attribute("ActiveBuckets", 2),
                new Attribute("ReclaimedBuckets", 0),
                new Attribute("Borrows", 3L),
                new Attribute("Connects", 4L),
                new Attribute("BucketsAdded", 2L));
        String[] names = expected.asList().stream().map(Attribute::getName).toArray(String[]::new);
        assertThat(SERVER.getAttributes(orders.name, names)).isEqualTo(expected);
    }

    @Test
    void anUnknownAttributeIsLeftOutOfABulkRead() throws Exception {
        assertThat(SERVER.getAttributes(orders.name, new String[] {"Nonsense", "Snapshot", "Idle"})
                        .asList())
                .extracting(Attribute::getName)
                .containsExactly("Snapshot", "Idle");
    }

    @Test
    void theSnapshotNamesWhoHoldsEachConnection() throws Exception {
        List<Lease<Object>> leases = orders.borrow(2);

        CompositeData[] buckets = (CompositeData[]) ((CompositeData) orders.get("Snapshot")).get("buckets");

        assertThat((CompositeData[]) buckets[0].get("slots"))
                .allMatch(slot -> slot.get("holder")
                        .toString()
                        .contains(Thread.currentThread().getName()))
                .extracting(slot -> slot.get("connectionId"))
                .containsExactlyInAnyOrder(
                        leases.get(0).connectionId(), leases.get(1).connectionId());
    }

    @Test
    void defragmentPacksBusyConnectionsIntoOneBucket() throws Exception {
        List<Lease<Object>> leases = orders.borrow(6);
        List.of(0, 1, 3, 5).forEach(i -> leases.get(i).close());

        assertThat((String) orders.call("defragment")).isNotBlank();

        assertThat(orders.get("ActiveBuckets")).isEqualTo(1);
        assertThat(orders.get("InUse")).isEqualTo(2);
        assertThat(orders.get("Moves")).isEqualTo(2L);
        await().untilAsserted(() -> assertThat(orders.get("ClosedReclaimed")).isEqualTo(4L));
    }

    @Test
    void sweepReclaimsAnUnusedBucket() throws Exception {
        orders.borrow(4).forEach(Lease::close);
        orders.call("configure", "reclaimDelayMillis=0");

        await().untilAsserted(() -> {
            orders.call("sweep");
            assertThat(orders.get("ActiveBuckets")).isEqualTo(1);
        });
    }

    @Test
    void flushReplacesIdleConnections() throws Exception {
        orders.call("flush");

        await().untilAsserted(() -> {
            assertThat(orders.get("ClosedFlushed")).isEqualTo(2L);
            assertThat(orders.get("Connects")).isEqualTo(4L);
        });
    }

    @Test
    void suspendHoldsUntilResume() throws Exception {
        orders.call("suspend");
        assertThat(orders.get("Suspended")).isEqualTo(true);
        assertThat(orders.get("Open")).isEqualTo(2);

        orders.call("resume");
        assertThat(orders.get("Suspended")).isEqualTo(false);
    }

    @Test
    void drainSuspendsAndClosesEverything() throws Exception {
        orders.call("drain");

        assertThat(orders.get("Suspended")).isEqualTo(true);
        await().untilAsserted(() -> assertThat(orders.openConnections).hasValue(0));
    }

    @Test
    void abortEndsALease() throws Exception {
        Lease<Object> leak = orders.pool.borrow();

        orders.call("abort", leak.connectionId());

        assertThat(leak.isOpen()).isFalse();
    }

    @Test
    void testConnectionWorksOnAnExhaustedPoolAndKeepsNothingOpen() throws Exception {
        orders.borrow(8);

        assertThat((String) orders.call("testConnection")).matches("Connected in [\\d.]+ m?s\\.");
        await().untilAsserted(() -> assertThat(orders.openConnections).hasValue(8));
    }

    @Test
    void testConnectionReportsTheError() throws Exception {
        orders.down = true;

        assertThat((String) orders.call("testConnection"))
                .matches("Failed after [\\d.]+ m?s: .*the database is down.*");
    }

    @Test
    void credentialsAreHandedOverAsTyped() throws Exception {
        orders.call("rotateCredentials", "app", " p,w= ");

        assertThat(orders.rotations).containsExactly("app/ p,w= ");
        assertThatThrownBy(() -> orders.call("rotateCredentials", "app", null))
                .hasMessageContaining("give both a user and a password");
    }

    private static AttributeList attributes(Attribute... attributes) {
        return new AttributeList(List.of(attributes));
    }

    @Test
    void aPasswordIsGoneFromTheArgumentsThatAnAuditLogWouldPrintAndTheyCanBePassedAgain() throws Exception {
        Object[] arguments = {"app", "MARKER"};
        String[] signature = PublishedPool.signature(arguments);
        Object[] mistake = {"password=MARKER"};

        SERVER.invoke(orders.name, "rotateCredentials", arguments, signature);
        SERVER.invoke(orders.name, "rotateCredentials", arguments, signature);
        assertThatThrownBy(() -> orders.call("configure", mistake)).hasMessageContaining("not a live setting");

        assertThat(orders.rotations).containsExactly("app/MARKER", "app/MARKER");
        assertThat(List.of(arguments[0], arguments[1], mistake[0])).hasToString("[app, (hidden), (hidden)]");
    }
}
