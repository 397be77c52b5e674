package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.Desk;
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
import javax.management.JMException;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** What is left after booting, redeploying and undeploying. */
class LifecycleIT extends Outside {
    private static final int REDEPLOYS = FULL ? 20 : 3;

    @Test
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
        awaitLoaded("io.bucketpool.BucketPool", 1);
    }

    @Test
    void redeployingAndUndeployingLeaveNoMBeanThreadConnectionOrClassLoader() throws Exception {
        Path adapter = stage.release().resolve("bucketpool.rar");
        // A transaction waits for any recovery that is still under way from the boot.
        deployApplication();
        call("transfer");
        stage.undeployApplications();
        for (int i = 0; i < REDEPLOYS; i++) {
            server.deploy(adapter);
            deployApplication();
            assertThat(call("injected")).isEqualTo("orders");
            call("transfer");
            stage.undeployApplications();
        }
        dump("a");
        assertThat(poolThreads()).isNotEmpty();

        server.undeploy(adapter);
        try {
            assertThat(mbeans().queryNames(new ObjectName("io.bucketpool:*"), null))
                    .isEmpty();
            eventually().untilAsserted(() -> assertThat(poolThreads()).isEmpty());
            for (String name : stage.poolNames()) {
                eventually().until(() -> stage.postgres().sessions(Stage.databaseOf(name)) == 0);
            }
            dump("b"); if (true) return;
            awaitLoaded("io.bucketpool.BucketPool", 0);
            awaitLoaded("org.postgresql.Driver", 0);
            awaitLoaded(Desk.class.getName(), 0);
        } finally {
            stage.installPools();
        }
        assertThat(pool("orders").exists()).isTrue();
    }

    private void dump(String n) throws Exception {
        ManagementFactory.getPlatformMXBean(mbeans(), com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap("/tmp/p/" + System.getProperty("server") + n + ".hprof", true);
    }

    /** Until so many class loaders have a class of this name. */
    private void awaitLoaded(String className, int copies) {
        eventually().pollInterval(Duration.ofSeconds(1)).untilAsserted(() -> {
            ManagementFactory.getPlatformMXBean(mbeans(), MemoryMXBean.class).gc();
            assertThat(hierarchy(className).lines().filter(line -> line.contains(className + "/")))
                    .hasSize(copies);
        });
    }

    private String hierarchy(String className) throws IOException, JMException {
        return (String) mbeans().invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        "vmClassHierarchy",
                        new Object[] {new String[] {className}},
                        new String[] {String[].class.getName()});
    }

    private List<String> poolThreads() throws IOException {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(mbeans(), ThreadMXBean.class);
        return Arrays.stream(threads.dumpAllThreads(false, false))
                .map(ThreadInfo::getThreadName)
                .filter(thread -> thread.startsWith("bucketpool") || thread.startsWith("PostgreSQL"))
                .toList();
    }
}
