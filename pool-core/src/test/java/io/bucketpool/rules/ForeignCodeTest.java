package io.bucketpool.rules;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.PoolObserver;
import io.bucketpool.PoolSettings;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.TestPools;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.jmx.PoolMBeans;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeCluster.Server;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import javax.management.NotificationListener;
import javax.management.ObjectName;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Nothing that a user or a driver wrote runs under the pool's lock. Everything that the pool is given here is a proxy that
 * looks at its caller's stack, so a method that is added to any of those interfaces is watched too.
 */
@Tag("rules")
class ForeignCodeTest extends SimulatedPool {
    private static final String LOCK = "io.bucketpool.internal.buckets.PoolLock";

    private static final Work HANGING = new Work(SlotSnapshot.Activity.RUNNING, 0, "", null, false);

    private final Set<String> calls = ConcurrentHashMap.newKeySet();
    private final Set<String> underTheLock = ConcurrentHashMap.newKeySet();
    private final Logger log = Logger.getLogger("io.bucketpool");
    private final Level usualLevel = log.getLevel();
    private final Handler handler = new Handler() {
        @Override
        public void publish(LogRecord entry) {
            note("Handler.publish");
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    };

    /** A driver's exception. */
    private final class Watched extends IOException {
        Watched(Throwable original) {
            super(original.getMessage(), original.getCause());
        }

        @Override
        public String getMessage() {
            note("Throwable.getMessage");
            return super.getMessage();
        }

        @Override
        public synchronized Throwable getCause() {
            note("Throwable.getCause");
            return super.getCause();
        }
    }

    private static final class SeesOnlySilence implements Lookout<Link> {
        @Override
        public List<Sighting> look(String node, List<Link> waiting, List<Link> sound, Duration patience) {
            return Collections.nCopies(waiting.size(), Sighting.SILENT);
        }

        @Override
        public void forget(Link link) {}

        @Override
        public void abandon(Link link) {}
    }

    @BeforeEach
    void watchTheLog() {
        log.setLevel(Level.ALL);
        log.setUseParentHandlers(false);
        log.addHandler(handler);
    }

    @AfterEach
    void restoreTheLog() {
        log.removeHandler(handler);
        log.setUseParentHandlers(true);
        log.setLevel(usualLevel);
    }

    @ParameterizedTest
    @CsvSource({"1, ANY, 0", "1, ANY, 6", "3, ANY, 0", "3, PRIMARY, 6", "3, REPLICA, 0"})
    @SuppressWarnings("unchecked")
    void throughEveryKindOfTrouble(int nodes, Cluster.Wanted role, int sharedLimit) throws Exception {
        FakeCluster cluster = new FakeCluster(time, nodes, role);
        PoolSettings settings = Changes.settings("bucketSize=2 maxPoolSize=8 borrowTimeoutMillis=2s closeGraceMillis=0"
                + " leakThresholdMillis=1s leakAbortMillis=3s reclaimDelayMillis=1s silenceTimeoutMillis=2s sharedLimit="
                + sharedLimit);
        DatabaseConnector<Link> connector = watched(DatabaseConnector.class, cluster);
        pool = TestPools.start("test", settings, connector, time);
        pool.addListener(watched(Consumer.class, event -> {}));
        pool.addObserver(watched(PoolObserver.class, new PoolObserver() {}));
        try (PoolMBeans mbeans = PoolMBeans.register(pool)) {
            ManagementFactory.getPlatformMBeanServer()
                    .addNotificationListener(
                            new ObjectName("io.bucketpool:type=Pool,name=test"),
                            watched(NotificationListener.class, (notification, handback) -> {}),
                            null,
                            null);
            Random random = new Random(nodes + sharedLimit);
            for (int step = 0; step < 56; step++) {
                borrowers(3, random.nextInt(4) == 0 ? 4_000 : 100);
                disturb(step % 8, cluster, cluster.servers.get(random.nextInt(nodes)));
                operate(step % 7);
                time.sleep(random.nextInt(step % 8 == 2 ? 12_000 : 3_000));
                cluster.servers.forEach(ForeignCodeTest::mend);
            }
            pool.close();
        }

        assertThat(underTheLock).isEmpty();
        assertThat(calls)
                .contains(
                        "Handler.publish",
                        "Consumer.accept",
                        "NotificationListener.handleNotification",
                        "PoolObserver.connected",
                        "Throwable.getMessage",
                        "Lookout.look",
                        "DatabaseConnector.isRefusal",
                        "DatabaseConnector.work");
    }

    private void disturb(int kind, FakeCluster cluster, Server server) {
        switch (kind) {
            case 1 -> server.crash();
            case 2 -> server.fallSilent();
            case 4 -> server.refusesLogins = true;
            case 5 -> server.controls.clear();
            case 6 -> cluster.pool.refusedWrite("a");
            default -> {}
        }
    }

    private static void mend(Server server) {
        server.down = false;
        server.silent = false;
        server.refusesLogins = false;
        server.locks.values().removeIf(session -> !server.controls.contains(session));
    }

    @SuppressWarnings("unchecked")
    private void operate(int kind) {
        switch (kind) {
            case 0 -> operations(pool).flush();
            case 1 -> pool.configure(watched(Map.class, Changes.of("maxLifetimeMillis=60s")));
            case 2 -> operations(pool).preview(watched(Map.class, Changes.of("maxPoolSize=9")));
            case 3 -> operations(pool).defragment();
            case 4 -> time.execute(this::connectUnpooled);
            default -> {
                pool.snapshot();
                pool.statistics();
            }
        }
    }

    private void connectUnpooled() {
        try {
            Internals.engine(pool).connectUnpooled().close();
        } catch (Exception down) {
            // The database is in trouble much of the time.
        }
    }

    private <T> T watched(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, values) -> {
                    note(type.getSimpleName() + "." + method.getName());
                    try {
                        Object result = method.invoke(real, values);
                        return switch (method.getName()) {
                            case "openControl" -> watched(Control.class, (Control) result);
                            case "locks" -> watched(Locks.class, (Locks) result);
                            case "lookout" -> Optional.of(watched(Lookout.class, new SeesOnlySilence()));
                            case "work" -> ((Link) values[0]).number % 2 == 0 ? HANGING : result;
                            default -> result;
                        };
                    } catch (InvocationTargetException e) {
                        throw e.getCause() instanceof IOException failure ? new Watched(failure) : e.getCause();
                    }
                }));
    }

    private void note(String call) {
        calls.add(call);
        StackWalker.getInstance().walk(frames -> {
            var stack = frames.filter(frame -> frame.getClassName().startsWith("io.bucketpool.internal."))
                    .toList();
            return stack.stream()
                            .anyMatch(frame -> frame.getClassName().equals(LOCK)
                                    && frame.getMethodName().equals("hold"))
                    && underTheLock.add(call + " from " + stack.get(0));
        });
    }
}
