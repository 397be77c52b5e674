package io.bucketpool.threads;

import static io.bucketpool.TestPools.operations;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.jmx.PoolMBeans;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.InstantConnector;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What it costs a pool to be watched. */
@Timeout(60)
class ReadingTest extends InstantConnector {

    private final AtomicInteger described = new AtomicInteger();
    private volatile CompletableFuture<?> describing = CompletableFuture.completedFuture(null);

    @Test
    void readingEveryBucketsMBeanDescribesEachConnectionOnce() throws Exception {
        try (BucketPool<Object> pool = start("bucketSize=2 bucketCount=1000 minBuckets=1000 maxConcurrentConnects=8");
                PoolMBeans mbeans = PoolMBeans.register(pool)) {
            MBeanServer server = ManagementFactory.getPlatformMBeanServer();
            described.set(0);
            for (int id = 0; id < 1_000; id++) {
                ObjectName bucket = new ObjectName("io.bucketpool:type=Bucket,pool=read,id=" + id);
                assertThat(server.getAttribute(bucket, "Position")).isEqualTo(id);
            }

            assertThat(described).hasValue(2_000);
        }
    }

    @Test
    void oneBucketReadsAsItDoesInTheWholeSnapshot() throws Exception {
        try (BucketPool<Object> pool = start("bucketSize=2 minBuckets=3")) {
            Internals.engine(pool).snapshots.ofBucket(0);
            pool.borrow().close();
            assertThat(Internals.engine(pool)
                            .snapshots
                            .ofBucket(0)
                            .orElseThrow()
                            .borrows())
                    .isEqualTo(1);
            operations(pool).pinBucket(2, true);

            assertThat(Internals.engine(pool).snapshots.ofBucket(2).orElseThrow())
                    .usingRecursiveComparison()
                    .ignoringFields("ageMillis", "slots")
                    .isEqualTo(pool.snapshot().buckets().get(2));
            assertThat(Internals.engine(pool).snapshots.ofBucket(3)).isEmpty();
        }
    }

    @Test
    void aSlowReaderDelaysNoUpkeep() throws Exception {
        try (BucketPool<Object> pool = start("bucketSize=2")) {
            described.set(0);
            describing = new CompletableFuture<>();
            CompletableFuture<PoolSnapshot> reader = CompletableFuture.supplyAsync(pool::snapshot);
            await().until(() -> described.get() > 0);
            try {
                CompletableFuture.runAsync(operations(pool)::flush).get(20, SECONDS);
                await().until(() -> pool.statistics().connects() == 4);
            } finally {
                describing.complete(null);
            }

            assertThat(reader.get().idle()).isEqualTo(2);
        }
    }

    private BucketPool<Object> start(String settings) {
        BucketPool<Object> pool = BucketPool.start("read", Changes.settings(settings), this);
        int size = 2 * pool.settings().count(Setting.MIN_BUCKETS);
        await().atMost(Duration.ofSeconds(50)).until(() -> pool.statistics().connects() == size);
        return pool;
    }

    @Override
    public String remoteId(Object connection) {
        described.incrementAndGet();
        describing.join();
        return "";
    }
}
