package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Application;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import org.junit.jupiter.api.AfterEach;

/** Tests that see the server as an operator does: through scripts, JMX, HTTP and the database. */
abstract class Outside {

    final Stage stage = Stage.get();
    final Server server = stage.server();
    private JMXConnector jmx;

    /** Also for before the server goes down. */
    @AfterEach
    void disconnect() {
        try {
            if (jmx != null) {
                jmx.close();
            }
        } catch (IOException alreadyDown) {
            // Then it is closed too.
        }
        jmx = null;
    }

    MBeanServerConnection mbeans() throws IOException {
        if (jmx == null) {
            jmx = server.connectJmx();
        }
        return jmx.getMBeanServerConnection();
    }

    PoolControls pool(String name) throws IOException {
        return new PoolControls(mbeans(), name);
    }

    /** Runs one of {@code jcmd}'s commands in the server. */
    String diagnose(String command, String... arguments) throws IOException, JMException {
        return (String) mbeans().invoke(
                        new ObjectName("com.sun.management:type=DiagnosticCommand"),
                        command,
                        new Object[] {arguments},
                        new String[] {String[].class.getName()});
    }

    String console(String... arguments) {
        List<String> all = new ArrayList<>(List.of("--url", server.jmxUrl()));
        all.addAll(List.of(arguments));
        return stage.console(Map.of(), all).requireSuccess().output();
    }

    String metricsPage() throws Exception {
        int port = server.brand == Brand.WILDFLY ? server.ports.admin() : server.ports.http();
        try (InputStream page = URI.create("http://" + Server.HOST + ":" + port + "/metrics")
                .toURL()
                .openStream()) {
            return new String(page.readAllBytes(), UTF_8);
        }
    }

    void reboot() {
        disconnect();
        server.reboot();
    }

    void deployApplication() {
        stage.deployOnce(Application.plain());
    }

    String call(String request) throws Exception {
        return Application.call(server, request);
    }

    /** A server answers JMX before its applications are up. */
    void awaitApplication() {
        eventually()
                .ignoreExceptions()
                .until(() -> Application.send(server, "injected").statusCode() == 200);
    }

    long number(String database, String sql) throws SQLException {
        try (Connection connection = stage.postgres().connect(database)) {
            return Long.parseLong(Notes.query(connection, sql));
        }
    }

    long balance(String database) throws SQLException {
        return number(database, "SELECT sum(balance) FROM account");
    }

    long inDoubt() throws SQLException {
        return number("east", "SELECT count(*) FROM pg_prepared_xacts");
    }
}
