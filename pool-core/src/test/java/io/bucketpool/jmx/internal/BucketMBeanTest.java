package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.PublishedPool.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.Lease;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.management.Attribute;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BucketMBeanTest {
    @AutoClose
    private final PublishedPool orders = new PublishedPool("bucket-mbean");

    @Test
    void aBucketShowsItsStateAndWhoHoldsItsConnections() throws Exception {
        Lease<Object> third = orders.borrow(3).get(2);
        ObjectName bucket = orders.bucketAt(1);

        assertThat(SERVER.getAttributes(bucket, new String[] {"State", "Position", "Size", "InUse", "Idle", "Borrows"})
                        .asList())
                .extracting(Attribute::getValue)
                .containsExactly("ACTIVE", 1, 2, 1, 1, 1L);
        assertThat((String) SERVER.getAttribute(bucket, "Verdict")).isNotBlank();
        assertThat((CompositeData[]) SERVER.getAttribute(bucket, "Connections"))
                .extracting(slot -> slot.get("state"))
                .containsExactlyInAnyOrder("IN_USE", "IDLE");
        assertThat((String[]) SERVER.getAttribute(bucket, "Holders"))
                .singleElement()
                .asString()
                .startsWith("connection " + third.connectionId() + ".1: held by "
                        + Thread.currentThread().getName());
    }

    @Test
    void aReclaimedBucketKeepsItsMBeanUntilItsLastConnectionReturns() throws Exception {
        Lease<Object> third = orders.borrow(3).get(2);
        ObjectName bucket = orders.bucketAt(1);

        SERVER.invoke(bucket, "reclaim", null, null);
        assertThat(SERVER.getAttribute(bucket, "State")).isEqualTo("RECLAIMED");

        third.close();
        await().until(() -> !SERVER.isRegistered(bucket));
    }

    @Test
    void aPinnedBucketSurvivesDefragmentation() throws Exception {
        orders.borrow(4).forEach(Lease::close);
        ObjectName bucket = orders.bucketAt(1);

        SERVER.setAttribute(bucket, new Attribute("Pinned", true));
        orders.call("defragment");

        assertThat(SERVER.getAttribute(bucket, "Pinned")).isEqualTo(true);
        assertThat(SERVER.getAttribute(bucket, "State")).isEqualTo("ACTIVE");
    }

    @Test
    void promoteMovesABucketDownPastAnUnusedOne() throws Exception {
        orders.call("configure", "reclaimDelayMillis=0");
        orders.borrow(4).subList(0, 2).forEach(Lease::close);
        ObjectName bucket = orders.bucketAt(1);

        SERVER.invoke(bucket, "promote", null, null);

        assertThat(SERVER.getAttribute(bucket, "Position")).isEqualTo(0);
    }

    @Test
    void defragmentMovesOnlyThisBucketsConnections() throws Exception {
        List<Lease<Object>> leases = orders.borrow(6);
        List.of(0, 1, 3, 5).forEach(i -> leases.get(i).close());
        ObjectName bottom = orders.bucketAt(0);
        ObjectName top = orders.bucketAt(2);

        SERVER.invoke(orders.bucketAt(1), "defragment", null, null);

        assertThat(SERVER.getAttribute(bottom, "InUse")).isEqualTo(1);
        assertThat(SERVER.getAttribute(top, "InUse")).isEqualTo(1);
    }

    @Test
    void afterARegroupTheMBeansAreThoseOfTheNewBuckets() throws Exception {
        orders.borrow(8);
        Set<Long> before = orders.bucketIds();

        SERVER.setAttribute(orders.name, new Attribute("BucketSize", 4));

        assertThat(orders.publishedBucketIds())
                .hasSize(2)
                .isEqualTo(orders.bucketIds())
                .doesNotContainAnyElementsOf(before);
    }

    @Test
    void aBurstOfChangesEndsWithOneMBeanForEachBucket() throws Exception {
        orders.borrow(8);
        for (int i = 0; i < 1_000; i++) {
            orders.pool.configure(Map.of("bucketSize", i % 2 == 0 ? "4" : "2"));
        }

        await().untilAsserted(
                        () -> assertThat(orders.publishedBucketIds()).hasSize(4).isEqualTo(orders.bucketIds()));
    }

    @Test
    void anMBeanThatOutlivesItsBucketSaysSo() {
        ManagedBucket stale = new ManagedBucket(orders.pool, 99, () -> {});

        assertThatThrownBy(() -> stale.getAttribute("Size")).hasMessage("Bucket 99 is gone");
    }
}
