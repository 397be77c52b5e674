package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Application;
import io.bucketpool.servers.Result;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The install scripts, and a remote JMX client. */
class OperatingIT extends Outside {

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
    @Tag("deep")
    void installingAgainChangesAPoolOnlyIfItsNewSettingsWorkAndRemovingLeavesNothing() throws Exception {
        stage.createDatabase("again");
        stage.createDatabase("moved");
        deployApplication();
        Path first = stage.poolFile("again", Map.of("bucketSize", "5", "minBuckets", "2"));
        install(first).requireSuccess();
        assertThat(call("query/again")).isEqualTo("again");
        install(first).requireSuccess();
        assertThat(pool("again").count("Borrows")).as("the same pool runs on").isOne();

        // Only the server can see that this value is bad.
        Result refused = install(stage.poolFile("again", Map.of("driverPath", "/no/such.jar")));
        assertThat(refused.exitCode()).isNotZero();
        assertThat(server.log()).contains("driverPath=/no/such.jar is refused");
        assertThat(refused.output() + server.log())
                .doesNotContain(stage.postgres().password());
        assertThat(call("query/again")).isEqualTo("again");

        Result changed = install(stage.poolFile(
                "again", Map.of("bucketSize", "3", "url", stage.postgres().url("moved"))));
        changed.requireSuccess();
        if (changed.output().contains("Reload")) {
            reboot();
        }
        assertThat(call("query/again")).isEqualTo("moved");
        eventually()
                .until(() -> stage.postgres().sessions("moved") == 3
                        && stage.postgres().sessions("again") == 0);

        server.remove("again").requireSuccess();
        server.remove("again").requireSuccess();
        eventually()
                .until(() -> mbeans().queryNames(new ObjectName("io.bucketpool:*"), null).stream()
                        .noneMatch(name -> name.toString().contains("again")));
        eventually().until(() -> stage.postgres().sessions("moved") == 0);
        assertThat(pool("orders").exists()).isTrue();
    }

    @Test
    void aSecondDefinitionOfANameIsRefusedAndNeverGetsTheFirstsDatabase() throws Exception {
        deployApplication();
        stage.administrator()
                .defineByHand(
                        "twin",
                        Map.of(
                                "poolName",
                                "stock",
                                "url",
                                stage.postgres().url("witness"),
                                "driverPath",
                                stage.drivers().toString()));
        try {
            assertThat(Application.send(server, "query/twin").statusCode()).isEqualTo(500);
            assertThat(server.log()).contains("poolName=stock is refused");
            assertThat(call("query/stock")).isEqualTo("stock");
            assertThat(pool("stock").exists()).isTrue();
        } finally {
            stage.administrator().removeByHand("twin");
        }
    }

    @Test
    void aPasswordCanComeFromTheServersOwnStore() throws Exception {
        stage.createDatabase("vault");
        deployApplication();
        String expression =
                stage.administrator().storeSecret("vault", stage.postgres().password());

        install(stage.poolFile("vault", Map.of("password", expression))).requireSuccess();

        assertThat(expression).startsWith("${").doesNotContain(stage.postgres().password());
        assertThat(call("query/vault")).isEqualTo("vault");
        server.remove("vault").requireSuccess();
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
                .requireSuccess();

        assertThat(pool(ObjectName.quote(name)).exists()).isTrue();
        eventually().until(() -> isConnected("odd", "a;b:c"));
        server.remove(name).requireSuccess();
        eventually().until(() -> !isConnected("odd", "a;b:c"));
    }

    private Result install(Path poolFile) {
        return server.install(List.of(poolFile));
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
