package io.bucketpool.threads;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.Lease;
import io.bucketpool.TestPools;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.InstantConnector;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A pool in a process that has reached its limit of threads. */
@Timeout(120)
class SharedSchedulerTest {
    private final AtomicBoolean atTheLimit = new AtomicBoolean(true);
    private final AtomicInteger refusals = new AtomicInteger();
    private final SharedScheduler scheduler = new SharedScheduler(task -> new Thread(task) {
        @Override
        public void start() {
            if (atTheLimit.get()) {
                refusals.incrementAndGet();
                throw new OutOfMemoryError("unable to create native thread");
            }
            super.start();
        }
    });

    @AfterEach
    void stop() {
        scheduler.stop();
    }

    @Test
    void aBorrowerWaitsUntilThreadsCanStartAgainAndNoSlotIsLost() throws Exception {
        String settings = "bucketSize=2 bucketCount=1 minBuckets=0";
        BucketPool<Object> pool =
                TestPools.start("test", Changes.settings(settings), new InstantConnector(), scheduler);
        CompletableFuture<Lease<Object>> lease = new CompletableFuture<>();
        new Thread(() -> {
                    try {
                        lease.complete(pool.borrow());
                    } catch (Throwable failure) {
                        lease.completeExceptionally(failure);
                    }
                })
                .start();
        await().atMost(Duration.ofMinutes(1)).until(() -> refusals.get() > 3 || lease.isDone());

        atTheLimit.set(false);

        assertThat(lease.get().connection()).isNotSameAs(pool.borrow().connection());
        assertThat(pool.snapshot().inUse()).isEqualTo(2);
    }
}
