package io.bucketpool.it.stage;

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
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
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

    private static Stage shared;

    private final Postgres postgres = Postgres.launch();
    private final Set<String> deployed = new HashSet<>();
    private final Path folder;
    private final Path release;
    private final Server server;

    private Stage(String serverName, Path home, Path zip) throws Exception {
        folder = home.resolveSibling("run-" + serverName);
        Command.run(List.of("rm", "-rf", folder.toString()), Map.of()).assertSucceeded();
        release = unpack(zip);
        Path drivers = Files.createDirectory(drivers());
        Files.copy(jarOf(PGXADataSource.class).toPath(), drivers.resolve("postgresql.jar"));
        export(ShrinkWrap.create(JavaArchive.class, "halting.jar").addClass(HaltingXaDataSource.class), drivers);
        poolNames().stream().map(Stage::databaseOf).distinct().forEach(this::createDatabase);

        Path base = folder.resolve("server");
        server = serverName.equals("payara") ? new Payara(home, base, release) : new WildFly(home, base, release);
        server.launch();
        Runtime.getRuntime().addShutdownHook(new Thread(server::kill));
        server.awaitReady();
    }

    /** The server and the database stop when the JVM does. */
    public static synchronized Stage get() {
        if (shared == null) {
            try {
                shared = new Stage(
                        System.getProperty("server"),
                        Path.of(System.getProperty("server.home")),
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
        server.install(files).assertSucceeded();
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
        Command.run(List.of(unzip.toString(), "-q", zip.toString(), "-d", into.toString()), Map.of())
                .assertSucceeded();
        try (Stream<Path> top = Files.list(into)) {
            return top.findFirst().orElseThrow();
        }
    }

    private static Path export(Archive<?> archive, Path into) {
        Path file = into.resolve(archive.getName());
        archive.as(ZipExporter.class).exportTo(file.toFile(), true);
        return file;
    }

    static File jarOf(Class<?> type) {
        try {
            return new File(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }
}
