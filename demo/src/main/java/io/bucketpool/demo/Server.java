package io.bucketpool.demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** An application server that listens on {@link #HOST} only. All that a run changes stays in that run's own folder. */
abstract class Server {
    static final String HOST = "127.0.0.1";
    static final int HTTP = 8080;

    private static final Duration BOOT_TIMEOUT = Duration.ofMinutes(3);

    final Path folder;
    final Programs programs;
    private final int offset;

    Server(int httpPort, Path folder, Programs programs) {
        this.offset = httpPort - HTTP;
        this.folder = folder.toAbsolutePath();
        this.programs = programs;
    }

    /** Every port that it will listen on. */
    abstract List<Integer> ports();

    /** Starts it with nothing deployed, and returns once it is ready. */
    abstract MBeanServerConnection start() throws IOException, InterruptedException;

    /** Installs the adapter and a pool, with the script that users run. */
    abstract void install(Path poolFile) throws IOException, InterruptedException;

    abstract void deploy(Path war) throws IOException, InterruptedException;

    abstract String jmxUrl();

    abstract boolean isReady(MBeanServerConnection mbeans) throws IOException, JMException;

    /** What its scripts need. */
    abstract Map<String, String> environment();

    /** Every port moves by as much as the HTTP port. */
    final int moved(int stockPort) {
        return stockPort + offset;
    }

    final MBeanServerConnection awaitBoot(Process server) throws IOException, InterruptedException {
        long start = System.nanoTime();
        while (server.isAlive() && System.nanoTime() - start < BOOT_TIMEOUT.toNanos()) {
            Thread.sleep(500);
            if (isRunning()) {
                return connect().getMBeanServerConnection();
            }
        }
        throw programs.failure(this + " did not start");
    }

    /**
     * The user's environment may describe a server of their own, which must not be touched. On Ctrl-C,
     * bash waits for the program that it is running, where some other shells leave it behind.
     */
    final ProcessBuilder script(Path script, String... arguments) {
        ProcessBuilder program =
                new ProcessBuilder(Stream.concat(Stream.of("bash", script.toString()), Stream.of(arguments))
                        .toList());
        program.environment().keySet().removeIf(name -> name.matches("(JBOSS|AS)_.*|.*JAVA_OPTS"));
        program.environment().putAll(environment());
        return program;
    }

    static void copyTree(Path from, Path to) throws IOException {
        try (Stream<Path> files = Files.walk(from)) {
            for (Path file : files.toList()) {
                Files.copy(file, to.resolve(from.relativize(file)));
            }
        }
    }

    private boolean isRunning() {
        try (JMXConnector connector = connect()) {
            return isReady(connector.getMBeanServerConnection());
        } catch (IOException | JMException notYet) {
            return false;
        }
    }

    @SuppressWarnings("BanJNDI") // The URL is our own.
    private JMXConnector connect() throws IOException {
        return JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl()));
    }
}
