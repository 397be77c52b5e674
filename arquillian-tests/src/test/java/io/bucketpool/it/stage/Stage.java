package io.bucketpool.it.stage;

import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Folders;
import io.bucketpool.servers.Programs;
import io.bucketpool.servers.Result;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Prerequisite;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.jboss.shrinkwrap.api.Archive;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.exporter.ZipExporter;
import org.jboss.shrinkwrap.api.spec.JavaArchive;
import org.postgresql.xa.PGXADataSource;

/**
 * The server, the database and the pools that the whole suite shares. The pools are installed from the release zip, by
 * its scripts. Each has a database of its name, but for {@code eastToo}, which is a second pool on {@code east}.
 */
public final class Stage {
    private static final String XA = "xaDataSourceClass";

    private static final Map<String, Map<String, String>> POOLS = Map.of(
            "orders", Map.of("bucketSize", "4", "maxPoolSize", "48"),
            "stock", Map.of("bucketSize", "3", "minBuckets", "2"),
            "witness", Map.of("bucketSize", "2"),
            "churn", Map.of("bucketSize", "2", "reclaimDelayMillis", "100", "sweepIntervalMillis", "20"),
            "audit", Map.of("bucketSize", "2", "transactional", "false"),
            "held", Map.of("bucketSize", "10", "bucketCount", "8", "minBuckets", "0"),
            "east", Map.of("bucketSize", "2", XA, HaltingXaDataSource.class.getName()),
            "west", Map.of("bucketSize", "2", XA, HaltingXaDataSource.class.getName()),
            "eastToo", Map.of("bucketSize", "2", XA, PGXADataSource.class.getName()));

    /** A note of "veto" passes its INSERT, and fails its transaction's prepare or commit. */
    private static final String SCHEMA = """
            CREATE TABLE note (text varchar);
            CREATE FUNCTION veto() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE integrity_constraint_violation; END';
            CREATE CONSTRAINT TRIGGER veto AFTER INSERT ON note INITIALLY DEFERRED
              FOR EACH ROW WHEN (NEW.text = 'veto') EXECUTE FUNCTION veto();
            CREATE TABLE account AS SELECT generate_series(0, 99) AS id, 1000 AS balance;
            """;

    /**
     * Two things would pass for a leak: soft references, which keep a class loader for a while, and the dead objects
     * that the serial collector counts as used after three of every four full collections.
     */
    private static final String EXACT_COLLECTION = " -XX:SoftRefLRUPolicyMSPerMB=0 -XX:MarkSweepAlwaysCompactCount=1";

    private static final String UNVERIFIED = " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

    /** Recovery scans every three seconds, in place of every two minutes. */
    private static final String WILDFLY_OPTIONS = "-Xmx768m -Djava.net.preferIPv4Stack=true"
            + " -Dcom.arjuna.ats.arjuna.recovery.periodicRecoveryPeriod=2"
            + " -Dcom.arjuna.ats.arjuna.recovery.recoveryBackoffPeriod=1"
            + " -Dcom.arjuna.ats.jta.orphanSafetyInterval=5000 ";

    private static Stage shared;

    private final Postgres postgres = Postgres.launch();
    private final Set<String> deployed = new HashSet<>();
    private final Brand brand;
    private final Path checkout;
    private final Path folder;
    private final Path release;
    private final Server server;

    private Stage(Brand brand, Path checkout, Path zip) throws Exception {
        folder = Folders.recreate(Path.of("target/run").toAbsolutePath());
        release = unpack(zip);
        Path drivers = Files.createDirectory(drivers());
        Files.copy(jarOf(PGXADataSource.class).toPath(), drivers.resolve("postgresql.jar"));
        export(ShrinkWrap.create(JavaArchive.class, "halting.jar").addClass(HaltingXaDataSource.class), drivers);
        poolNames().stream().map(Stage::databaseOf).distinct().forEach(this::createDatabase);

        this.brand = brand;
        this.checkout = checkout;
        server = newServer("server");
        server.start();
        server.speedUpCommandLine();
    }

    /** The server and the database stop when the JVM does. */
    public static synchronized Stage get() {
        if (shared == null) {
            try {
                shared = new Stage(
                        Brand.valueOf(System.getProperty("server").toUpperCase(Locale.ROOT)),
                        Path.of(System.getProperty("checkout")).normalize(),
                        Path.of(System.getProperty("release.zip")));
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
            shared.installPools();
        }
        return shared;
    }

    public Server server() {
        return server;
    }

    /** A stock server of the suite's brand, not yet started. */
    Server newServer(String name) throws IOException {
        String jvmOptions = brand == Brand.WILDFLY ? WILDFLY_OPTIONS + jvmOptions() : jvmOptions();
        Server created = brand.create(new Server.Setup(
                checkout, Files.createDirectory(folder.resolve(name)), release, brand.freePorts(), jvmOptions));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> created.stop(Duration.ZERO)));
        return created;
    }

    /**
     * The tests with many threads need the optimising compiler, and a benchmark the collector of production too. The
     * deeper tests boot servers again and again, and none of those lives long enough to repay it. Nor do they verify again
     * the bytecode that the usual tests have.
     */
    private String jvmOptions() {
        if (Depth.isChosen("benchmark")) {
            return "-XX:+UseG1GC";
        }
        boolean optimising = Depth.USUAL.isChosen() || Depth.isChosen("soak");
        return (optimising
                        ? "-XX:VMOptionsFile=" + checkout.resolve(".mvn/test-jvm.options")
                        : Server.QUICK_START + UNVERIFIED)
                + EXACT_COLLECTION;
    }

    /** Runs the console's jar from the release zip, with nothing else on its class path. */
    public Result console(Map<String, String> environment, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-jar",
                release.resolve("bucketpool-console.jar").toString(),
                "--timeout=1m"));
        command.addAll(arguments);
        Result result = new Programs().run(command, environment);
        // From Java 24, the JVM itself warns about WildFly's client.
        return new Result(result.exitCode(), result.output().replaceAll("(?m)^WARNING: .*\\R", ""));
    }

    public Administrator administrator() {
        return server.brand == Brand.PAYARA ? new PayaraAdministrator(server) : new WildFlyAdministrator(server);
    }

    public Postgres postgres() {
        return postgres;
    }

    /** The unpacked release zip. */
    public Path release() {
        return release;
    }

    public Path drivers() {
        return folder.resolve("drivers");
    }

    public Set<String> poolNames() {
        return POOLS.keySet();
    }

    public static String databaseOf(String poolName) {
        return poolName.equals("eastToo") ? "east" : poolName;
    }

    public void installPools() {
        List<Path> files = new ArrayList<>();
        POOLS.forEach((name, settings) -> files.add(poolFile(name, settings)));
        server.install(files).requireSuccess();
    }

    /** Writes a properties file for a pool over the database of its name. The settings can override any of that. */
    public Path poolFile(String name, Map<String, String> settings) {
        Properties properties = new Properties();
        properties.setProperty("poolName", name);
        properties.setProperty("url", postgres.url(databaseOf(name)));
        properties.setProperty("user", postgres.user());
        properties.setProperty("password", postgres.password());
        properties.setProperty("driverPath", drivers().toString());
        properties.putAll(settings);
        try {
            Path file = Files.createTempFile(folder, name, ".properties");
            try (Writer writer = Files.newBufferedWriter(file)) {
                properties.store(writer, null);
            }
            return file;
        } catch (IOException e) {
            throw new IllegalStateException(e);
        }
    }

    public void createDatabase(String name) {
        try {
            postgres.createDatabase(name);
            try (Connection connection = postgres.connect(name);
                    Statement statement = connection.createStatement()) {
                statement.execute(SCHEMA);
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public void deployOnce(Archive<?> application) {
        if (!deployed.contains(application.getName())) {
            server.deploy(export(application, folder));
            deployed.add(application.getName());
        }
    }

    public void undeployApplications() {
        deployed.forEach(name -> server.undeploy(folder.resolve(name)));
        deployed.clear();
    }

    private Path unpack(Path zip) throws IOException {
        Path into = Files.createDirectories(folder.resolve("release"));
        Path unzip = Prerequisite.program(List.of(Path.of("/usr/bin/unzip")), "unzip is not installed");
        new Programs()
                .run(List.of(unzip.toString(), "-q", zip.toString(), "-d", into.toString()), Map.of())
                .requireSuccess();
        try (Stream<Path> top = Files.list(into)) {
            return top.findFirst().orElseThrow();
        }
    }

    public static Path export(Archive<?> archive, Path into) {
        Path file = into.resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile(), true);
        return file;
    }

    public static File jarOf(Class<?> type) {
        try {
            return new File(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
