package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.PublishedPool.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BucketPool;
import io.bucketpool.jmx.PoolMBeans;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import javax.management.ObjectName;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistrationTest {

    @ParameterizedTest
    @ValueSource(strings = {"orders", "my orders", "заказы", "注文", "jdbc/orders", "back\\slash"})
    void anOrdinaryNameIsNotQuoted(String poolName) throws Exception {
        assertPublishedAs(poolName, poolName);
    }

    @ParameterizedTest
    @ValueSource(strings = {"a,id=1", "a=b", "java:/orders", "*", "what?", "\"quoted\"", "a\\\"b", "two\nlines"})
    void aNameThatWouldBreakAnObjectNameIsQuoted(String poolName) throws Exception {
        assertPublishedAs(poolName, ObjectName.quote(poolName));
    }

    private static void assertPublishedAs(String poolName, String value) throws Exception {
        try (PublishedPool published = new PublishedPool(poolName)) {
            long id = published.bucketIds().iterator().next();

            assertThat(SERVER.getAttribute(new ObjectName("io.bucketpool:type=Pool,name=" + value), "Idle"))
                    .isEqualTo(2);
            assertThat(published.bucketAt(0)).hasToString("io.bucketpool:type=Bucket,pool=" + value + ",id=" + id);
        }
    }

    @Test
    void aSecondPoolOfOneNameIsRefusedAndTheFirstKeepsItsMBeans() throws Exception {
        try (PublishedPool first = new PublishedPool("twin");
                BucketPool<Object> second = first.start("twin")) {
            first.borrow(1);
            ObjectName bucket = first.bucketAt(0);

            assertThatIllegalStateException()
                    .isThrownBy(() -> PoolMBeans.register(second))
                    .withMessage("poolName=twin is refused: another pool in this JVM has that name");
            assertThat(first.get("InUse")).isEqualTo(1);
            assertThat(SERVER.getAttribute(bucket, "InUse")).isEqualTo(1);
        }
    }

    @Test
    void closingLeavesASuccessorsMBeansAlone() throws Exception {
        try (PublishedPool first = new PublishedPool("heir")) {
            SERVER.unregisterMBean(first.bucketAt(0));
            SERVER.unregisterMBean(first.name);
            try (PublishedPool second = new PublishedPool("heir")) {
                ObjectName bucket = second.bucketAt(0);

                first.mbeans.close();
                first.mbeans.close();

                assertThat(SERVER.isRegistered(second.name)).isTrue();
                assertThat(SERVER.isRegistered(bucket)).isTrue();
            }
        }
    }

    @RepeatedTest(10)
    void closingWhileBucketsComeAndGoLeavesNoMBean() throws Exception {
        try (PublishedPool published = new PublishedPool("racing")) {
            CompletableFuture<Void> closing = null;
            for (int i = 0; i < 100; i++) {
                published.pool.configure(Map.of("bucketSize", i % 2 == 0 ? "4" : "2"));
                if (i == 50) {
                    closing = CompletableFuture.runAsync(published.mbeans::close);
                }
            }
            closing.join();

            assertThat(published.publishedBucketIds()).isEmpty();
            assertThat(SERVER.isRegistered(published.name)).isFalse();
        }
    }

    @Test
    void aPoolWithoutCredentialsSaysSo() {
        try (PublishedPool published = new PublishedPool("plain")) {
            published.mbeans.close();
            PoolMBeans plain = PoolMBeans.register(published.pool);
            try (plain) {
                assertThatThrownBy(() -> published.call("rotateCredentials", "app", "secret"))
                        .hasRootCauseMessage("Pool plain has no credentials to rotate");
            }
        }
    }
}
