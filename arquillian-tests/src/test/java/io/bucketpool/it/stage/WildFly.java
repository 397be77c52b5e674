package io.bucketpool.it.stage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A stock WildFly, run from a fresh copy of its configuration. */
final class WildFly implements Server {
    private static final String HOST = "127.0.0.1";

    private final Path home;
    private final Path adapterFolder;
    private final int httpPort;
    private final int httpsPort;
    private final int managementPort;

    WildFly(Path home, Path adapterFolder) {
        this.home = home;
        this.adapterFolder = adapterFolder;
        try (ServerSocket http = freePort();
                ServerSocket https = freePort();
                ServerSocket management = freePort()) {
            httpPort = http.getLocalPort();
            httpsPort = https.getLocalPort();
            managementPort = management.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public Map<String, String> containerProperties() {
        String arguments = String.join(
                " ",
                "-Xmx768m",
                "-Djava.net.preferIPv4Stack=true",
                "-Djboss.bind.address=" + HOST,
                "-Djboss.bind.address.management=" + HOST,
                "-Djboss.http.port=" + httpPort,
                "-Djboss.https.port=" + httpsPort,
                "-Djboss.management.http.port=" + managementPort);
        return Map.of(
                "jbossHome",
                home.toString(),
                "setupCleanServerBaseDir",
                "true",
                "cleanServerBaseDir",
                base().toString(),
                "managementAddress",
                HOST,
                "managementPort",
                String.valueOf(managementPort),
                "startupTimeoutInSeconds",
                "300",
                "javaVmArguments",
                arguments);
    }

    @Override
    public Command.Result install(List<Path> poolFiles) {
        return run(
                adapterFolder.resolve("install-wildfly.sh"),
                poolFiles.stream().map(Path::toString).toList());
    }

    @Override
    public void remove(String poolName) {
        cli("/subsystem=resource-adapters/resource-adapter=bucketpool-" + poolName + ":remove");
    }

    @Override
    public void undeployAdapter() {
        cli("undeploy bucketpool.rar");
    }

    @Override
    public void reboot() {
        cli("reload");
    }

    @Override
    public JMXConnector connectJmx() throws IOException {
        return JMXConnectorFactory.connect(
                new JMXServiceURL("service:jmx:remote+http://" + HOST + ":" + managementPort));
    }

    @Override
    public String log() throws IOException {
        return Files.readString(base().resolve("log/server.log"));
    }

    private Path base() {
        return home.resolveSibling("wildfly-base");
    }

    private void cli(String command) {
        run(home.resolve("bin/jboss-cli.sh"), List.of("--connect", "--command=" + command))
                .assertSucceeded();
    }

    private Command.Result run(Path script, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(script.toString()));
        command.addAll(arguments);
        command.addAll(List.of("--controller=" + HOST + ":" + managementPort, "--timeout=60000"));
        return Command.run(command, Map.of("JBOSS_HOME", home.toString(), "JAVA_OPTS", "-XX:TieredStopAtLevel=1"));
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getByName(HOST));
    }
}
