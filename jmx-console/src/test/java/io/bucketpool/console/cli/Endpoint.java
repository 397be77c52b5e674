package io.bucketpool.console.cli;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.rmi.server.RMIServerSocketFactory;
import java.util.Map;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;

/** This JVM's MBeans over RMI on loopback. User {@code operator} may change them, and {@code viewer} only read. */
final class Endpoint implements AutoCloseable {
    static final String PASSWORD = "s3cret-MARKER";

    private final JMXConnectorServer server;

    Endpoint(Path folder) throws IOException {
        this(folder, "readwrite");
    }

    Endpoint(Path folder, String operatorsRights) throws IOException {
        Path passwords =
                Files.writeString(folder.resolve("jmx.password"), "operator " + PASSWORD + "\nviewer " + PASSWORD);
        Path access =
                Files.writeString(folder.resolve("jmx.access"), "operator " + operatorsRights + "\nviewer readonly");
        RMIServerSocketFactory loopback = port -> new ServerSocket(port, 50, InetAddress.getLoopbackAddress());
        server = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
                Map.of(
                        "jmx.remote.x.password.file",
                        passwords.toString(),
                        "jmx.remote.x.access.file",
                        access.toString(),
                        RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE,
                        loopback),
                ManagementFactory.getPlatformMBeanServer());
        server.start();
    }

    String url() {
        return server.getAddress().toString();
    }

    @Override
    public void close() throws IOException {
        server.stop();
    }
}
