package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.PublishedPool.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BorrowException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.Attribute;
import javax.management.AttributeChangeNotification;
import javax.management.Notification;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class NotificationTest {
    /** The log is written on another thread, so an earlier test's lines may still be arriving. */
    private static final AtomicInteger POOLS = new AtomicInteger();

    @AutoClose
    private final PublishedPool orders = new PublishedPool("notifications-" + POOLS.incrementAndGet());

    private final List<Notification> heard = new CopyOnWriteArrayList<>();

    @BeforeEach
    void listen() throws Exception {
        SERVER.addNotificationListener(orders.name, (notification, handback) -> heard.add(notification), null, null);
    }

    @Test
    void aSettingChangeCarriesTheOldValueAndTheNew() throws Exception {
        orders.call("configure", "reclaimWindowPercent=50 keepaliveMillis=0 autoPromote=FALSE");

        await().untilAsserted(() -> assertThat(heard.stream()
                        .filter(AttributeChangeNotification.class::isInstance)
                        .map(AttributeChangeNotification.class::cast))
                .extracting("attributeName", "attributeType", "oldValue", "newValue")
                .containsExactlyInAnyOrder(
                        tuple("ReclaimWindowPercent", "int", 20, 50),
                        tuple("KeepaliveMillis", "long", 120_000L, 0L),
                        tuple("AutoPromote", "boolean", true, false)));
    }

    @Test
    void aBucketsLifeIsToldInOrder() throws Exception {
        var third = orders.borrow(3).get(2);
        String id = orders.bucketAt(1).getKeyProperty("id");
        third.close();
        SERVER.invoke(orders.bucketAt(1), "reclaim", null, null);

        await().untilAsserted(() -> assertThat(heard)
                .filteredOn(notification -> notification.getUserData() instanceof CompositeData details
                        && details.containsKey("bucket")
                        && details.get("bucket").equals(id))
                .allMatch(notification -> notification.getSource().equals(orders.name))
                .extracting(Notification::getType)
                .containsExactly(
                        "io.bucketpool.bucket.added",
                        "io.bucketpool.bucket.reclaimed",
                        "io.bucketpool.bucket.destroyed"));
        assertThat((CompositeData[]) orders.get("RecentEvents"))
                .extracting(event -> event.get("kind"))
                .containsSubsequence("BUCKET_ADDED", "BUCKET_RECLAIMED", "BUCKET_DESTROYED");
    }

    @Test
    void exhaustionAndALeakAreAnnounced() throws Exception {
        orders.call("configure", "bucketCount=1 leakThresholdMillis=1");
        orders.borrow(2);
        orders.call("configure", "borrowTimeoutMillis=1");

        assertThatThrownBy(orders.pool::borrow).isInstanceOf(BorrowException.class);

        awaitTypes("io.bucketpool.exhausted");
        awaitTypes("io.bucketpool.leak");
    }

    @Test
    void anOutageAndItsEndAreAnnounced() throws Exception {
        orders.down = true;
        orders.call("flush");
        awaitTypes("io.bucketpool.outage");

        orders.down = false;

        awaitTypes("io.bucketpool.outage", "io.bucketpool.recovered");
    }

    @Test
    void promotionAndDefragmentationAreAnnounced() throws Exception {
        var leases = orders.borrow(6);
        List.of(0, 2, 3, 4).forEach(index -> leases.get(index).close());

        SERVER.invoke(orders.bucketAt(2), "promote", null, null);
        orders.call("defragment");

        awaitTypes("io.bucketpool.bucket.promoted", "io.bucketpool.defragmented");
    }

    @Test
    void anOperatorsChangeIsLoggedOnceAndARefusalOrAPreviewNotAtAll() throws Exception {
        List<String> logged = new CopyOnWriteArrayList<>();
        String prefix = "Pool " + orders.pool.name() + ": ";
        Logger log = Logger.getLogger("io.bucketpool");
        log.setLevel(Level.INFO);
        log.setFilter(line -> {
            logged.add(line.getMessage());
            return false;
        });
        try {
            orders.call("preview", "keepaliveMillis=1");
            assertThatThrownBy(() -> orders.call("configure", "keepaliveMillis=2 bucketSize=1"))
                    .hasMessageContaining("refused");
            SERVER.setAttribute(orders.name, new Attribute("KeepaliveMillis", 0L));
            orders.call("suspend");
            orders.call("resume");

            await().untilAsserted(() -> assertThat(logged)
                    .filteredOn(line -> line.startsWith(prefix))
                    .containsExactly(
                            prefix + "keepaliveMillis changed from 120000 to 0",
                            prefix + "Suspended",
                            prefix + "Resumed"));
        } finally {
            log.setFilter(null);
        }
    }

    private void awaitTypes(String... types) {
        await().atMost(Duration.ofMinutes(1))
                .untilAsserted(() ->
                        assertThat(heard).extracting(Notification::getType).containsSubsequence(types));
    }

    @Test
    @Timeout(30)
    void aStuckListenerDelaysNeitherBorrowersNorBucketMBeans() throws Exception {
        CountDownLatch stuck = new CountDownLatch(1);
        Semaphore release = new Semaphore(0);
        SERVER.addNotificationListener(
                orders.name,
                (notification, handback) -> {
                    stuck.countDown();
                    release.acquireUninterruptibly();
                },
                null,
                null);
        try {
            orders.call("configure", "keepaliveMillis=0");
            stuck.await();

            orders.borrow(8);

            await().untilAsserted(() -> assertThat(orders.publishedBucketIds()).hasSize(4));
        } finally {
            release.release(Integer.MAX_VALUE);
        }
    }
}
