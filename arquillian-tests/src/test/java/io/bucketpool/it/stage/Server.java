package io.bucketpool.it.stage;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A stock application server on free loopback ports, run from a fresh copy of its configuration. */
public abstract class Server {
    public static final String HOST = "127.0.0.1";

    /** Servers and their tools live briefly here, and start sooner without the optimising compiler. */
    static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    /**
     * Two things would pass for a leak: soft references, which keep a class loader for a while, and the dead objects
     * that the serial collector counts as used after three of every four full collections.
     */
    static final String JVM_OPTIONS = System.getProperty(
            "server.jvm", QUICK_START + " -XX:SoftRefLRUPolicyMSPerMB=0 -XX:MarkSweepAlwaysCompactCount=1");

    final Path home;
    final Path base;
    final int httpPort;
    final int adminPort;

    /** One more port: HTTPS on WildFly, JMX on Payara. */
    final int otherPort;

    private final Path release;
    private final String name;
    private Process process;

    Server(String name, Path home, Path base, Path release) throws IOException {
        this.name = name;
        this.home = home;
        this.base = base;
        this.release = release;
        try (ServerSocket http = freePort();
                ServerSocket admin = freePort();
                ServerSocket other = freePort()) {
            httpPort = http.getLocalPort();
            adminPort = admin.getLocalPort();
            otherPort = other.getLocalPort();
        }
    }

    /** Runs the install script that users get, with a properties file for each pool. */
    public Command.Result install(List<Path> poolFiles) {
        return script("install", poolFiles.stream().map(Path::toString));
    }

    public Command.Result remove(String... poolNames) {
        return script("remove", Stream.of(poolNames));
    }

    /** Starts the server's process, and does not wait for it. */
    public void launch() {
        ProcessBuilder builder = new ProcessBuilder(launchCommand())
                .redirectErrorStream(true)
                .redirectOutput(Redirect.appendTo(base.resolve("console.log").toFile()));
        builder.environment().putAll(launchEnvironment());
        try {
            process = builder.start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public void start() {
        launch();
        awaitReady();
    }

    public void awaitReady() {
        eventually()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofMillis(500))
                .failFast(() -> assertThat(process.isAlive()).as(this::log).isTrue())
                .ignoreExceptions()
                .until(this::isReady);
    }

    /** As {@code kill -9} does. */
    public void kill() {
        // The process is the launcher, which ends when the server has.
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        awaitExit();
    }

    public void awaitExit() {
        eventually().until(() -> !process.isAlive());
    }

    /** All that the server has logged, over all its boots. */
    public String log() {
        try {
            return Files.readString(base.resolve("console.log"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A connection such as an operator's console makes. */
    public JMXConnector connectJmx() throws IOException {
        return JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl()));
    }

    public int httpPort() {
        return httpPort;
    }

    public abstract String jmxUrl();

    /** What a deployment descriptor calls the pool that was installed as {@code jdbc/NAME}. */
    public abstract String lookupName(String poolName);

    /** Deploys an application or the adapter, in place of any of that name. */
    public abstract void deploy(Path archive);

    public abstract void undeploy(Path archive);

    /** Adds a pool as {@code jdbc/ENTRY} without the script, and so without its checks. It may fail to start. */
    public abstract void defineByHand(String entry, Map<String, String> settings);

    public abstract void removeByHand(String entry);

    /** Adds two pools of the server's own kind, with up to 32 connections: {@code jdbc/ownLocal} and {@code jdbc/ownXa}. */
    public abstract void addOwnPools(Path driver, Postgres postgres, String database);

    /** Boots again from the saved configuration, in good order. */
    public abstract void reboot();

    /** Puts a password in the server's own store, and returns the expression that stands for it. */
    public abstract String storeSecret(String alias, String password) throws IOException;

    /** How many transactions the server's log still has. */
    public abstract long loggedTransactions() throws Exception;

    /** Runs commands of the server's own command line, as a script of them would. */
    public abstract Command.Result administer(String... commands);

    abstract List<String> launchCommand();

    abstract Map<String, String> launchEnvironment();

    abstract boolean isReady() throws Exception;

    /** What the server's command line needs in order to reach it. */
    abstract List<String> toolOptions();

    abstract Map<String, String> toolEnvironment();

    Path writeScript(String... lines) {
        try {
            return Files.write(Files.createTempFile(base, "script", ".txt"), List.of(lines));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void copyTree(Path from, Path to) throws IOException {
        Files.createDirectories(to.getParent());
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    private Command.Result script(String action, Stream<String> operands) {
        List<String> command = new ArrayList<>();
        command.add(release.resolve(action + "-" + name + ".sh").toString());
        operands.forEach(command::add);
        command.addAll(toolOptions());
        return Command.run(command, toolEnvironment());
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getByName(HOST));
    }
}
