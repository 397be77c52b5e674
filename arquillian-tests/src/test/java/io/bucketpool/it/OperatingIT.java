package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Command;
import io.bucketpool.it.stage.Server;
import io.bucketpool.it.stage.Stage;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import javax.management.remote.JMXConnector;
import org.jboss.arquillian.container.test.api.RunAsClient;
import org.jboss.arquillian.junit5.ArquillianExtension;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The server from outside, with no application deployed: the install script and a remote JMX client. */
@ExtendWith(ArquillianExtension.class)
@RunAsClient
class OperatingIT {
    private final Stage stage = Stage.get();
    private final Server server = stage.server();
    private JMXConnector jmx;
    private MBeanServerConnection mbeans;

    @BeforeEach
    void connect() throws IOException {
        jmx = server.connectJmx();
        mbeans = jmx.getMBeanServerConnection();
    }

    @AfterEach
    void disconnect() throws IOException {
        jmx.close();
    }

    @Test
    void aRemoteClientReadsChangesAndCallsThePool() throws Exception {
        PoolControls pool = pool("stock");
        try {
            pool.call("configure", "bucketSize=30, maxPoolSize=97, minBuckets=0");
            assertThat(pool.get("EffectiveMaxPoolSize")).isEqualTo(120);
            assertThat(pool.get("Snapshot")).isInstanceOf(CompositeData.class);
            assertThatThrownBy(() -> pool.set("BucketSize", 1)).hasStackTraceContaining("bucketSize=1 is refused");
            assertThat(pool.get("BucketSize")).isEqualTo(30);

            pool.call("defragment");
            eventually().until(() -> stage.postgres().sessions("stock") == 0);
        } finally {
            pool.call("configure", "bucketSize=3, maxPoolSize=32, minBuckets=2");
        }
    }

    @Test
    void afterBootThePoolsAreUpBeforeAnyTrafficWithTheirConfiguredSettings() throws Exception {
        pool("stock").set("BucketSize", 5);
        reboot();

        for (String name : stage.poolNames()) {
            assertThat(pool(name).count("Borrows")).as(name).isZero();
        }
        eventually().until(() -> pool("stock").ofEachBucket("Idle").equals(List.of(3, 3)));
        eventually().until(() -> stage.postgres().sessions("stock") == 6);
    }

    @Test
    void undeployingLeavesNoMBeanThreadOrConnection() throws Exception {
        assertThat(poolThreads()).isNotEmpty();
        server.undeployAdapter();
        try {
            assertThat(mbeans.queryNames(new ObjectName("io.bucketpool:*"), null))
                    .isEmpty();
            eventually().untilAsserted(() -> assertThat(poolThreads()).isEmpty());
            for (String name : stage.poolNames()) {
                eventually().until(() -> stage.postgres().sessions(name) == 0);
            }
        } finally {
            stage.installPools();
        }
        assertThat(pool("orders").exists()).isTrue();
    }

    @Test
    void installingAgainChangesAPoolOnlyIfItsNewSettingsWork() throws Exception {
        stage.createDatabase("again");
        install(stage.poolFile("again", Map.of("bucketSize", "5", "minBuckets", "2")))
                .assertSucceeded();
        eventually().until(() -> stage.postgres().sessions("again") == 10);

        install(stage.poolFile("again", Map.of("bucketSize", "3"))).assertSucceeded();
        // Only the server can see that this value is bad.
        Command.Result refused = install(stage.poolFile("again", Map.of("bucketSize", "${no.such.property:1}")));
        assertThat(refused.exitCode()).isNotZero();
        assertThat(server.log()).contains("bucketSize=1 is refused: it must be a whole number from 2 to 1024");
        assertThat(refused.output() + server.log())
                .doesNotContain(stage.postgres().password());

        reboot();
        assertThat(pool("again").get("BucketSize")).isEqualTo(3);
        eventually().until(() -> stage.postgres().sessions("again") == 3);

        server.remove("again");
        assertThat(pool("again").exists()).isFalse();
        assertThat(pool("again").ofEachBucket("Size")).isEmpty();
        eventually().until(() -> stage.postgres().sessions("again") == 0);
        assertThat(pool("orders").exists()).isTrue();
    }

    @Test
    void namesUrlsAndPasswordsStayText() throws Exception {
        String name = "a,b=c:d*\"e\" ü/日";
        String password = "p\"a\\s$s`w`o'r&d;=:,)}] é$$ ";
        stage.createDatabase("text");
        try (Connection admin = stage.postgres().admin();
                Statement statement = admin.createStatement()) {
            statement.execute("CREATE USER odd PASSWORD '" + password.replace("'", "''") + "'");
        }
        String url = stage.postgres().url("text") + "?tcpKeepAlive=true&ApplicationName=a;b:c";

        install(stage.poolFile(
                        "text",
                        Map.of(
                                "poolName",
                                name,
                                "jndiName",
                                "jdbc/text",
                                "url",
                                url,
                                "user",
                                "odd",
                                "password",
                                password)))
                .assertSucceeded();

        assertThat(pool(ObjectName.quote(name)).exists()).isTrue();
        eventually().until(() -> isConnected("odd", "a;b:c"));
    }

    private void reboot() throws IOException {
        disconnect();
        server.reboot();
        connect();
    }

    private Command.Result install(Path poolFile) {
        return server.install(List.of(poolFile));
    }

    private PoolControls pool(String name) {
        return new PoolControls(mbeans, name);
    }

    private List<String> poolThreads() throws IOException {
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(mbeans, ThreadMXBean.class);
        return Arrays.stream(threads.dumpAllThreads(false, false))
                .map(ThreadInfo::getThreadName)
                .filter(thread -> thread.startsWith("bucketpool") || thread.startsWith("PostgreSQL"))
                .toList();
    }

    private boolean isConnected(String user, String application) throws SQLException {
        try (Connection admin = stage.postgres().admin();
                Statement statement = admin.createStatement();
                ResultSet rows = statement.executeQuery("SELECT 1 FROM pg_stat_activity WHERE usename = '" + user
                        + "' AND application_name = '" + application + "'")) {
            return rows.next();
        }
    }
}
