package io.bucketpool.rar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import jakarta.resource.ResourceException;
import jakarta.transaction.Status;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.junit.jupiter.api.Test;

/** The adapter in a class loader of its own, as in a server, but with no server that could be the one holding on. */
class UnloadingTest {

    /** Runs in that loader. */
    public static final class Deployment implements Callable<Boolean> {
        @Override
        public Boolean call() throws Exception {
            try (FakeServer server = new FakeServer()) {
                server.start();
                BucketManagedConnectionFactory factory = server.factory("unloading");
                factory.setDriverPath(System.getProperty("unloading.driver"));
                try (Connection connection = FakeServer.bind(factory).getConnection()) {
                    return connection.isValid(0) && FakeServer.isPublished("unloading");
                }
            }
        }
    }

    @Test
    void aStoppedAdapterLeavesNothingThatKeepsItsClassLoader() throws Exception {
        WeakReference<ClassLoader> loader = deployAndUndeploy();

        await().atMost(Duration.ofMinutes(1)).until(() -> {
            System.gc();
            return loader.get() == null;
        });
    }

    private static WeakReference<ClassLoader> deployAndUndeploy() throws Exception {
        System.setProperty("unloading.driver", locationOf(org.h2.Driver.class).getPath());
        URL[] classes = Stream.of(
                        UnloadingTest.class,
                        LeasingManagedConnection.class,
                        BucketPool.class,
                        Histogram.class,
                        ResourceException.class,
                        Status.class)
                .map(UnloadingTest::locationOf)
                .toArray(URL[]::new);
        try (URLClassLoader loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            Callable<?> deployment = (Callable<?>) loader.loadClass(Deployment.class.getName())
                    .getConstructor()
                    .newInstance();
            assertThat(deployment.call()).isEqualTo(true);
            return new WeakReference<>(loader);
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
