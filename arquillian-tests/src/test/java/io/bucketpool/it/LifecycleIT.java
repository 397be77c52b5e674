package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.Desk;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.testing.Depth;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is left after booting, redeploying and undeploying. */
class LifecycleIT extends Outside {
    private static final int REDEPLOYS = Depth.EXHAUSTIVE.isChosen() ? 20 : 3;

    /**
     * Each server itself holds on to a deployment or two, however many there were: through the resources of its last
     * recovery scan, and through the last task of a timer or a worker. {@code UnloadingTest} shows that we hold none.
     */
    private static final int KEPT_BY_SERVER = 2;

    @Test
    @Tag("deep")
    void afterBootThePoolsAreUpBeforeAnyTrafficWithTheirConfiguredSettings() throws Exception {
        stage.undeployApplications();
        pool("stock").set("BucketSize", 5);
        reboot();

        for (String name : stage.poolNames()) {
            eventually().until(() -> pool(name).exists());
            assertThat(pool(name).count("Borrows")).as(name).isZero();
        }
        eventually().until(() -> pool("stock").ofEachBucket("Idle").equals(List.of(3, 3)));
        eventually().until(() -> stage.postgres().sessions("stock") == 6);
        // Payara serves no page until it has an application.
        deployApplication();
        eventually()
                .ignoreExceptions()
                .untilAsserted(() -> assertThat(metricsPage()).contains("pool_name=\"stock\""));
    }

    @Test
    @Tag("usual")
    @Tag("exhaustive")
    void redeployingAndUndeployingLeaveNoMBeanThreadOrConnectionAndPileUpNoClassLoaders() throws Exception {
        Path adapter = stage.release().resolve("bucketpool.rar");
        // A transaction waits for any recovery that is still under way from the boot.
        deployApplication();
        call("transfer");
        stage.undeployApplications();
        pool("orders").call("configure", "keepaliveMillis=7m");
        pool("orders").call("save");
        pool("orders").call("configure", "closeGraceMillis=9s");
        for (int i = 0; i < REDEPLOYS; i++) {
            server.deploy(adapter);
            deployApplication();
            assertThat(call("injected")).isEqualTo("orders");
            call("transfer");
            stage.undeployApplications();
        }
        assertThat(pool("orders").get("KeepaliveMillis")).isEqualTo(420_000L);
        assertThat(server.log())
                .containsOnlyOnce("Pool orders: Closing with live changes that were not saved: closeGraceMillis=9000");
        pool("orders").call("forget");
        assertThat(copiesOf("io.bucketpool.BucketPool")).isPositive();
        assertThat(poolThreads()).isNotEmpty();

        server.undeploy(adapter);
        try {
            assertThat(mbeans().queryNames(new ObjectName("io.bucketpool:*"), null))
                    .isEmpty();
            assertThat(metricsPage()).doesNotContain("bucketpool_buckets{");
            eventually().untilAsserted(() -> assertThat(poolThreads()).isEmpty());
            for (String name : stage.poolNames()) {
                eventually().until(() -> stage.postgres().sessions(Stage.databaseOf(name)) == 0);
            }
            for (String name : List.of("io.bucketpool.BucketPool", "org.postgresql.Driver", Desk.class.getName())) {
                eventually()
                        .pollInterval(Duration.ofSeconds(1))
                        .untilAsserted(() -> assertThat(copiesOf(name)).as(name).isLessThanOrEqualTo(KEPT_BY_SERVER));
            }
        } finally {
            stage.installPools();
        }
        assertThat(pool("orders").exists()).isTrue();
    }

    /** How many class loaders have a class of this name. */
    private long copiesOf(String className) throws IOException, JMException {
        ManagementFactory.getPlatformMXBean(mbeans(), MemoryMXBean.class).gc();
        return diagnose("vmClassHierarchy", className)
                .lines()
                .filter(line -> line.contains(className + "/"))
                .count();
    }

    private List<String> poolThreads() throws IOException {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(mbeans(), ThreadMXBean.class);
        return Arrays.stream(threads.dumpAllThreads(false, false))
                .map(ThreadInfo::getThreadName)
                .filter(thread -> thread.startsWith("bucketpool") || thread.startsWith("PostgreSQL"))
                .toList();
    }
}
