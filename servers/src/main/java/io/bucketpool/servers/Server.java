package io.bucketpool.servers;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.jspecify.annotations.Nullable;

/** A stock application server that listens on {@link #HOST} only. All that a run changes stays in the run's folder. */
public abstract class Server {

    public static final String HOST = "127.0.0.1";

    /** A JVM that lives briefly starts sooner without the optimising compiler. */
    public static final String QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

    private static final Duration BOOT_TIMEOUT = Duration.ofMinutes(5);
    private static final Duration POLL = Duration.ofMillis(500);

    /**
     * Where and how a server runs. The paths are absolute.
     *
     * @param checkout the project's root, below which the build has unpacked the servers
     * @param folder an empty folder for this run
     * @param scripts the folder with the install scripts and the RAR
     * @param jvmOptions for the server; empty leaves it as it ships
     */
    public record Setup(Path checkout, Path folder, Path scripts, Ports ports, String jvmOptions) {}

    public final Brand brand;
    public final Path home;
    public final Path folder;
    public final Ports ports;
    /** Further variables and options for the next start. */
    public final Map<String, String> environment = new HashMap<>();

    public final List<String> startOptions = new ArrayList<>();

    final String jvmOptions;

    private final Path scripts;
    private final Programs programs = new Programs();
    private volatile @Nullable Process process;
    private volatile String toolOptions = QUICK_START;

    Server(Brand brand, String unpackedAs, Setup setup) {
        this.brand = brand;
        this.home = setup.checkout().resolve("servers/target").resolve(unpackedAs);
        this.folder = setup.folder();
        this.ports = setup.ports();
        this.scripts = setup.scripts();
        this.jvmOptions = setup.jvmOptions();
    }

    /** Boots, and returns once the server is ready. */
    public final void start() {
        Map<String, String> variables = new HashMap<>(launchEnvironment());
        variables.putAll(environment);
        process = programs.start(
                bash(launchCommand()), variables, Redirect.appendTo(logFile().toFile()));
        awaitReady();
    }

    /** Has the JVM archive the classes of the running server's command line, which then starts in two thirds of the time. */
    public final void speedUpCommandLine() {
        Path archive = folder.resolve("command-line.jsa");
        toolOptions = QUICK_START + " -Xlog:disable -XX:ArchiveClassesAtExit=" + archive;
        rehearse().requireSuccess();
        toolOptions = QUICK_START + " -Xlog:disable -XX:SharedArchiveFile=" + archive;
    }

    /** Uses the archive that another server of this brand has made. */
    public final void shareCommandLineOf(Server other) {
        toolOptions = other.toolOptions;
    }

    /** As {@code kill -9} does. It can be started again. */
    public final void kill() {
        Programs.stop(requireNonNull(process), Duration.ZERO);
    }

    /** Stops the server and any of its tools for good, by force once the grace has passed. */
    public final void stop(Duration grace) {
        programs.stopAll(grace);
    }

    public final void awaitExit() {
        requireNonNull(process)
                .onExit()
                .orTimeout(BOOT_TIMEOUT.toSeconds(), SECONDS)
                .join();
    }

    /** Runs the install script that users get, with a properties file for each pool. */
    public final Result install(List<Path> poolFiles, String... flags) {
        return script("install", Stream.concat(poolFiles.stream().map(Path::toString), Stream.of(flags)));
    }

    public final Result remove(String... poolNamesAndFlags) {
        return script("remove", Stream.of(poolNamesAndFlags));
    }

    public final Result adopt(String... nameAndFlags) {
        return script("adopt", Stream.of(nameAndFlags));
    }

    /** Puts a PostgreSQL driver where a production server has it: in a module, or in the domain's library. */
    public abstract void addDriver(Path jar) throws IOException;

    /** Runs a program in the server's {@code bin} folder. */
    public final Result tool(String name, String... arguments) {
        return tool(name, Stream.of(arguments));
    }

    /** Runs the server's own command line, connected to this server. */
    public final Result commandLine(String... arguments) {
        return tool(commandLineName(), Stream.concat(address().stream(), Stream.of(arguments)));
    }

    public final Path logFile() {
        return folder.resolve("console.log");
    }

    /** All that the server has logged, over all its boots. */
    public final String log() {
        try {
            return Files.readString(logFile());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A connection such as an operator's console makes. */
    @SuppressWarnings("BanJNDI") // The URL is our own.
    public final JMXConnector connectJmx() throws IOException {
        return JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl()));
    }

    public abstract String jmxUrl();

    /** The jars that {@link #connectJmx} must find through the context class loader. */
    public abstract List<Path> jmxJars();

    /** Deploys an application or the adapter, in place of any of that name. */
    public abstract void deploy(Path archive);

    public abstract void undeploy(Path archive);

    /** Boots again from the saved configuration, in good order. */
    public abstract void reboot();

    /** Runs commands of the server's own command line, as a script of them would. */
    public abstract Result administer(String... commands);

    /** Runs a typical command, which changes nothing. */
    abstract Result rehearse();

    abstract List<String> launchCommand();

    abstract Map<String, String> launchEnvironment();

    abstract boolean isReady(MBeanServerConnection mbeans) throws IOException, JMException;

    abstract String commandLineName();

    /** The options by which the server's command line finds it. */
    abstract List<String> address();

    abstract Map<String, String> toolEnvironment(String toolOptions);

    final void awaitReady() {
        long start = System.nanoTime();
        while (requireNonNull(process).isAlive() && System.nanoTime() - start < BOOT_TIMEOUT.toNanos()) {
            LockSupport.parkNanos(POLL.toNanos());
            if (answers()) {
                return;
            }
        }
        throw new IllegalStateException(this + " did not start. See " + logFile());
    }

    final Path writeScript(String... lines) {
        try {
            return Files.write(Files.createTempFile(folder, "script", ".txt"), List.of(lines));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private boolean answers() {
        try (JMXConnector jmx = connectJmx()) {
            return isReady(jmx.getMBeanServerConnection());
        } catch (IOException | JMException | RuntimeException notYet) {
            return false;
        }
    }

    private Result tool(String name, Stream<String> arguments) {
        Stream<String> program = Stream.of(home.resolve("bin").resolve(name).toString());
        return programs.run(bash(Stream.concat(program, arguments).toList()), toolEnvironment(toolOptions));
    }

    private Result script(String action, Stream<String> operands) {
        List<String> command = new ArrayList<>();
        command.add(scripts.resolve(action + "-" + brand.name().toLowerCase(Locale.ROOT) + ".sh")
                .toString());
        operands.forEach(command::add);
        command.addAll(address());
        // The release zip keeps the scripts executable. The copies in the build's own folder are not.
        return programs.run(
                Files.isExecutable(Path.of(command.get(0))) ? command : bash(command), toolEnvironment(toolOptions));
    }

    /** On Ctrl-C, bash waits for the program that it is running, where some other shells leave it behind. */
    private static List<String> bash(List<String> script) {
        return Stream.concat(Stream.of("bash"), script.stream()).toList();
    }

    @Override
    public final String toString() {
        return brand.title;
    }
}
