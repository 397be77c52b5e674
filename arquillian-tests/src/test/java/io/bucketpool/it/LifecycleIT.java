package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.InstanceOfAssertFactories.STRING;

import io.bucketpool.it.app.Desk;
import io.bucketpool.it.stage.HeapDump;
import io.bucketpool.it.stage.Stage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryMXBean;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import javax.management.JMException;
import javax.management.ObjectName;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What is left after booting, redeploying and undeploying. */
class LifecycleIT extends Outside {
    private static final String ADAPTER_CLASS = "io.bucketpool.BucketPool";
    private static final String APPLICATION_CLASS = Desk.class.getName();

    /** One class from each of the loaders that must go: the adapter's, the driver's and the application's. */
    private static final Set<String> UNDEPLOYED = Set.of(ADAPTER_CLASS, "org.postgresql.Driver", APPLICATION_CLASS);

    /** After a few redeploys, a server keeps a deployment or two by {@link #NOT_OUR_HOLDS}. */
    private static final int KEPT_BY_SERVER = 2;

    /** Time for several walks of the heap, since a recovery scan that is under way holds an adapter too. */
    private static final Duration WALKS = Duration.ofMinutes(3);

    /** The links by which a server keeps old deployments, whatever an adapter does. */
    private static final Set<String> NOT_OUR_HOLDS = Set.of(
            // Each of WildFly's pooled threads keeps its first task for life. The adapter gives them none.
            "JavaFrame of org.jboss.threads.EnhancedQueueExecutor$Task",
            // Each server keeps the resources of its last recovery scan.
            "com.arjuna.ats.internal.jta.recovery.arjunacore.XARecoveryModule._xidScans",
            "com.sun.jts.CosTransactions.RecoveryManager.uniqueRMSet",
            // Payara's timer keeps its last task, and these threads the loader of whoever made Payara start them.
            "JavaFrame of com.sun.enterprise.resource.pool.resizer.Resizer",
            "thread Recovery Helper Thread.contextClassLoader",
            "thread RA Shutdown.contextClassLoader",
            // Payara's monitoring keeps the stack of every thread that was alive when it began.
            "org.glassfish.admin.monitor.jvm.JVMThreadInfoStatsProvider.threadInfo");

    private final Path adapter = stage.release().resolve("bucketpool.rar");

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
    void redeployingAndUndeployingLeaveNoMBeanThreadOrConnectionAndPileUpNoClassLoaders() throws Throwable {
        redeploy(3);

        whileUndeployed(() -> {
            for (String name : UNDEPLOYED) {
                eventually()
                        .pollInterval(Duration.ofSeconds(1))
                        .untilAsserted(() -> assertThat(copiesOf(name)).as(name).isLessThanOrEqualTo(KEPT_BY_SERVER));
            }
        });
    }

    @Test
    @Tag("exhaustive")
    void redeployingOftenLeavesNoHoldOfOursOnAnyClassLoader() throws Throwable {
        // The server's holds on what other tests deployed would have to be listed too.
        stage.undeployApplications();
        server.kill();
        server.start();
        eventually().until(() -> pool("orders").exists());
        redeploy(20);

        // The running adapter is held, which shows that the walk finds holds.
        eventually()
                .atMost(WALKS)
                .untilAsserted(() -> assertThat(holdsOn(Set.of(ADAPTER_CLASS, APPLICATION_CLASS), "idle.hprof"))
                        .singleElement(STRING)
                        .startsWith(ADAPTER_CLASS));
        whileUndeployed(() -> eventually()
                .atMost(WALKS)
                .untilAsserted(() ->
                        assertThat(holdsOn(UNDEPLOYED, "undeployed.hprof")).isEmpty()));
    }

    /** Leaves the adapter running, and no application. */
    private void redeploy(int times) throws Exception {
        int logged = server.log().length();
        // A transaction waits for any recovery that is still under way from the boot.
        deployApplication();
        call("transfer");
        stage.undeployApplications();
        pool("orders").call("configure", "keepaliveMillis=7m");
        pool("orders").call("save");
        pool("orders").call("configure", "closeGraceMillis=9s");
        for (int i = 0; i < times; i++) {
            server.deploy(adapter);
            deployApplication();
            assertThat(call("injected")).isEqualTo("orders");
            call("transfer");
            stage.undeployApplications();
        }
        assertThat(pool("orders").get("KeepaliveMillis")).isEqualTo(420_000L);
        assertThat(server.log().substring(logged))
                .containsOnlyOnce("Pool orders: Closing with live changes that were not saved: closeGraceMillis=9000");
        pool("orders").call("forget");
    }

    /** Undeploys the adapter, and checks that its MBeans, metrics, threads and connections go. */
    private void whileUndeployed(ThrowingRunnable furtherCheck) throws Throwable {
        assertThat(copiesOf(ADAPTER_CLASS)).isPositive();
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
            furtherCheck.run();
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

    private List<String> holdsOn(Set<String> classNames, String file) throws IOException {
        // A soft reference outlasts the first collection after its last use.
        ManagementFactory.getPlatformMXBean(mbeans(), MemoryMXBean.class).gc();
        return HeapDump.holds(HeapDump.take(mbeans(), server.folder.resolve(file)), classNames, NOT_OUR_HOLDS);
    }

    private List<String> poolThreads() throws IOException {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(mbeans(), ThreadMXBean.class);
        return Arrays.stream(threads.dumpAllThreads(false, false))
                .map(ThreadInfo::getThreadName)
                .filter(thread -> thread.startsWith("bucketpool") || thread.startsWith("PostgreSQL"))
                .toList();
    }
}
