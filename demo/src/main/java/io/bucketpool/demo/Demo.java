package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.joining;

import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Folders;
import io.bucketpool.servers.Ports;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The command line, and the run from start to stop. */
@Command(
        name = "demo/run",
        description = "Starts a server on 127.0.0.1 with Bucketpool and a sample application over H2, sends it waves of"
                + " traffic, and prints the buckets as they change. Ctrl-C stops it all.")
final class Demo implements Callable<Integer> {
    private static final Path TARGET = Path.of("demo/target");
    private static final Duration STOP_GRACE = Duration.ofSeconds(20);
    private static final long REDRAW_MILLIS = 500;

    /** With the leak, these fill the pool in {@code demo/pool.properties}. */
    private static final int REPORTS = 24;

    // These leave room for the server's other ports, which lie below and above.
    private static final int LOWEST_PORT = 5_000;
    private static final int HIGHEST_PORT = 63_000;

    @Option(names = "--server", paramLabel = "NAME", description = "wildfly (the default) or payara.")
    private Brand brand = Brand.WILDFLY;

    @Option(
            names = "--seconds",
            paramLabel = "N",
            description = "Stop after N seconds of traffic, and exit with 0 only if no request failed.")
    private @Nullable Integer seconds;

    @Option(
            names = "--port",
            paramLabel = "PORT",
            description = "The HTTP port (default: ${DEFAULT-VALUE}). The server's other ports move with it.")
    private int port = 8080;

    @Option(names = "--incident", description = "In place of the waves, exhaust the pool with a leak and a slow query.")
    private boolean incident;

    @Option(names = "--slow-report", description = "In place of the waves, turn a report slow while orders go on.")
    private boolean slowReport;

    @Option(
            names = "--cluster",
            description = "In place of the waves, restart three database nodes in turn under load.")
    private boolean cluster;

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            description = "Show this help.")
    boolean help;

    @Spec
    @SuppressWarnings("NullAway.Init")
    private CommandSpec command;

    private final CountDownLatch stopping = new CountDownLatch(1);

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Demo())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws InterruptedException, ExecutionException {
        checkOptions();
        Requests requests = new Requests(port);
        try {
            Server server = createServer();
            // However the JVM ends, Ctrl-C included, this is the one way out.
            Runtime.getRuntime().addShutdownHook(new Thread(() -> stop(server, requests)));
            Nodes nodes = cluster ? new Nodes() : null;
            Map<String, String> settings = slowReport ? SlowReport.SETTINGS : Map.of();
            MBeanServerConnection mbeans = setUp(server, nodes == null ? settings : nodes.settings());
            if (nodes != null) {
                introduce(server, requests);
                new RollingRestart(nodes, mbeans, requests, out()).run(secondsToRun());
            } else if (slowReport) {
                introduce(server, requests);
                new SlowReport(mbeans, requests, out()).run(secondsToRun(), consoleCommand(server, "status"));
            } else if (incident) {
                causeIncident(server, requests);
            } else {
                watch(mbeans, server, requests);
            }
            return requests.passed() ? 0 : 1;
        } catch (IOException | UncheckedIOException | IllegalStateException | JMException | SQLException e) {
            // Ctrl-C reaches the other programs too, and one may fail a moment before our hook runs.
            if (!stopping.await(1, SECONDS)) {
                command.commandLine().getErr().println(e.getMessage());
            }
            return 1;
        }
    }

    private void checkOptions() {
        if (seconds != null && seconds < 1) {
            throw new ParameterException(
                    command.commandLine(), "--seconds " + seconds + " is refused: it must be 1 or more");
        }
        if (Collections.frequency(List.of(incident, slowReport, cluster), true) > 1) {
            throw new ParameterException(
                    command.commandLine(), "Give only one of --incident, --slow-report and --cluster");
        }
        if (port < LOWEST_PORT || port > HIGHEST_PORT) {
            throw new ParameterException(
                    command.commandLine(),
                    "--port " + port + " is refused: it must be from " + LOWEST_PORT + " to " + HIGHEST_PORT);
        }
    }

    private Server createServer() throws IOException {
        Ports ports = brand.portsFrom(port);
        OptionalInt taken = ports.firstInUse();
        if (taken.isPresent()) {
            throw new IOException("Port " + taken.getAsInt() + " is in use, and the server needs " + ports.all()
                    + ". Stop what is using it, or move them all with --port, such as: demo/run --port "
                    + (port + 100 > HIGHEST_PORT ? port - 100 : port + 100));
        }
        Path checkout = Path.of("").toAbsolutePath();
        Path folder = Folders.recreate(checkout.resolve(TARGET).resolve("run-" + port));
        return brand.create(new Server.Setup(checkout, folder, checkout.resolve("rar/target"), ports, ""));
    }

    private MBeanServerConnection setUp(Server server, Map<String, String> settings) throws IOException {
        List<URL> jars = new ArrayList<>();
        for (Path jar : server.jmxJars()) {
            jars.add(jar.toUri().toURL());
        }
        Thread.currentThread().setContextClassLoader(new URLClassLoader(jars.toArray(URL[]::new)));
        // WildFly's client libraries announce their versions.
        Logger.getLogger("").setLevel(Level.OFF);

        out().println("Starting " + server + ". Its log is " + server.logFile());
        server.start();
        out().println("Installing bucketpool.rar with the pool in demo/pool.properties, and the sample application.");
        server.install(List.of(writePoolFile(server.folder, settings))).requireSuccess();
        server.deploy(TARGET.resolve("demo.war").toAbsolutePath());
        return server.connectJmx().getMBeanServerConnection();
    }

    private static Path writePoolFile(Path folder, Map<String, String> settings) throws IOException {
        Properties pool = new Properties();
        pool.load(new StringReader(Files.readString(Path.of("demo/pool.properties"))));
        pool.setProperty(
                "driverPath", TARGET.resolve("lib/h2.jar").toAbsolutePath().toString());
        pool.putAll(settings);
        Path file = folder.resolve("pool.properties");
        try (Writer writer = Files.newBufferedWriter(file)) {
            pool.store(writer, null);
        }
        return file;
    }

    private void introduce(Server server, Requests requests) {
        out().printf(
                        "%nTo see and steer the buckets in JConsole, run:%n  %s%n"
                                + "To run a long query of your own, open %s%n%n%s%n%n",
                        consoleCommand(server, "jconsole"), requests.url(20_000), Picture.LEGEND);
    }

    private void watch(MBeanServerConnection mbeans, Server server, Requests requests)
            throws IOException, InterruptedException, ExecutionException {
        introduce(server, requests);
        Narrator narrator = new Narrator(out(), picture(mbeans));
        Traffic traffic = new Traffic(requests, SECONDS.toMillis(secondsToRun()), narrator::announce);
        FutureTask<Void> sending = new FutureTask<>(traffic);
        new Thread(sending, "traffic").start();
        while (!sending.isDone()) {
            if (stopping.await(REDRAW_MILLIS, MILLISECONDS)) {
                return;
            }
            narrator.show(MILLISECONDS.toSeconds(traffic.elapsedMillis()), picture(mbeans));
        }
        sending.get();
    }

    private void causeIncident(Server server, Requests requests) throws InterruptedException {
        requests.query(0);
        requests.provoke("leak").join();
        Stream.generate(() -> requests.provoke("report?millis=600000"))
                .limit(REPORTS)
                .forEach(running -> {});
        out().printf(
                        "%nOne request has leaked its connection, and %d are running a slow report. To see that, run:%n  %s%n",
                        REPORTS, consoleCommand(server, "status"));
        stopping.await(secondsToRun(), SECONDS);
    }

    private long secondsToRun() {
        return seconds == null ? Long.MAX_VALUE : seconds;
    }

    private static Picture picture(MBeanServerConnection mbeans) throws IOException {
        try {
            return Picture.take(mbeans);
        } catch (IOException | JMException e) {
            throw new IOException("The server or its pool has gone: " + e, e);
        }
    }

    private static String consoleCommand(Server server, String verb) {
        Path java = Path.of(System.getProperty("java.home"), "bin", "java");
        Path console = Path.of("jmx-console/target/bucketpool-console.jar").toAbsolutePath();
        return Stream.of(java.toString(), "-jar", console.toString(), "--url", server.jmxUrl(), verb)
                .map(word -> word.matches("[\\w/.:=+-]+") ? word : "'" + word.replace("'", "'\\''") + "'")
                .collect(joining(" "));
    }

    private void stop(Server server, Requests requests) {
        stopping.countDown();
        // Requests that the shutdown cuts short are no part of the score, and nothing more is narrated.
        out().printf("%n%s%nStopping the server.%n", requests.score());
        out().close();
        server.stop(STOP_GRACE);
    }

    private PrintWriter out() {
        return command.commandLine().getOut();
    }
}
