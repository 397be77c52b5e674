package io.bucketpool.console;

import static org.awaitility.Awaitility.await;

import io.bucketpool.jdbc.BucketDataSource;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.JMException;
import javax.management.ObjectName;
import org.awaitility.core.ConditionFactory;

/** A real pool over H2 in this JVM: up to four buckets of two, unless told otherwise. No sweep runs by itself. */
public final class RunningPool implements AutoCloseable {
    private static final Logger LOG = Logger.getLogger("io.bucketpool");

    public final BucketDataSource dataSource;
    private final ObjectName objectName;

    /** @param settings each as {@code name=value} */
    public RunningPool(String name, String... settings) {
        LOG.setLevel(Level.OFF);
        Properties properties = new Properties();
        properties.setProperty("poolName", name);
        properties.setProperty("url", "jdbc:h2:mem:" + UUID.randomUUID());
        properties.setProperty("user", "sa");
        properties.setProperty("password", "first");
        properties.setProperty("bucketSize", "2");
        properties.setProperty("maxPoolSize", "8");
        properties.setProperty("sweepIntervalMillis", "3600000");
        properties.setProperty("closeGraceMillis", "0");
        for (String setting : settings) {
            properties.setProperty(setting.split("=", 2)[0], setting.split("=", 2)[1]);
        }
        try {
            dataSource = new BucketDataSource(properties);
            objectName = new ObjectName(
                    "io.bucketpool:type=Pool,name=" + (name.matches("[\\w-]+") ? name : ObjectName.quote(name)));
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
        patiently()
                .until(() -> (int) get("Idle") >= (int) get("BucketSize")
                                && (int) get("Idle") == (int) get("ActiveBuckets") * (int) get("BucketSize")
                        || !get("ConnectFailure").equals(""));
        awaitBucketMBeans();
    }

    /** A pool named {@code cluster}, with a bucket on each of the nodes {@code east:1} and {@code west:1}. */
    public static RunningPool ofTwoNodes() {
        return new RunningPool("cluster", "url=jdbc:h2:mem:{node}" + UUID.randomUUID(), "nodes=east:1,west:1");
    }

    public static ConditionFactory patiently() {
        return await().atMost(Duration.ofMinutes(1)).pollInterval(Duration.ofMillis(10));
    }

    /** Borrows so that the connections fill the buckets in order. */
    public List<Connection> borrow(int count) throws SQLException {
        List<Connection> connections = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            connections.add(dataSource.getConnection());
        }
        patiently().until(() -> (int) get("Open") == (int) get("ActiveBuckets") * (int) get("BucketSize"));
        awaitBucketMBeans();
        return connections;
    }

    private void awaitBucketMBeans() {
        String pattern = "io.bucketpool:type=Bucket,pool=" + objectName.getKeyProperty("name") + ",*";
        patiently()
                .until(() -> ManagementFactory.getPlatformMBeanServer()
                                .queryNames(new ObjectName(pattern), null)
                                .size()
                        >= (int) get("ActiveBuckets"));
    }

    public Object get(String attribute) throws JMException {
        return ManagementFactory.getPlatformMBeanServer().getAttribute(objectName, attribute);
    }

    public void configure(String changes) throws JMException {
        ManagementFactory.getPlatformMBeanServer()
                .invoke(objectName, "configure", new Object[] {changes}, new String[] {String.class.getName()});
    }

    @Override
    public void close() {
        dataSource.close();
    }

    /** Starts a query that runs until it is cancelled, on a connection of its own. */
    public Future<?> runSlowQuery() throws SQLException {
        Connection connection = dataSource.getConnection();
        FutureTask<?> query = new FutureTask<>(
                () -> connection.createStatement().execute("SELECT SUM(RAND()) FROM SYSTEM_RANGE(1, 10000000000)"));
        Thread thread = new Thread(query, "reporter");
        thread.start();
        patiently().until(() -> Arrays.toString(thread.getStackTrace()).contains("queryGroup"));
        return query;
    }
}
