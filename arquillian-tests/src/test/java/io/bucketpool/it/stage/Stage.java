package io.bucketpool.it.stage;

import io.bucketpool.testing.Postgres;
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
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;

/** The server, the database and the pools that the whole suite shares. Each pool has a database of its name. */
public final class Stage {
    private static final Map<String, Map<String, String>> POOLS = Map.of(
            "orders", Map.of("bucketSize", "4", "maxPoolSize", "48"),
            "stock", Map.of("bucketSize", "3", "minBuckets", "2"),
            "witness", Map.of("bucketSize", "2"),
            "tiny", Map.of("bucketSize", "2", "bucketCount", "1"),
            "churn", Map.of("bucketSize", "2", "reclaimDelayMillis", "100", "sweepIntervalMillis", "20"),
            "held", Map.of("bucketSize", "10", "bucketCount", "8"));

    private static Stage shared;

    private final Path serverHome = Path.of(System.getProperty("server.home"));
    private final Postgres postgres = Postgres.launch();
    private final Server server = new WildFly(serverHome, Path.of(System.getProperty("adapter.folder")));

    private Stage() {
        POOLS.keySet().forEach(this::createDatabase);
    }

    /** The database stops when the JVM does. */
    public static synchronized Stage get() {
        if (shared == null) {
            shared = new Stage();
        }
        return shared;
    }

    public Server server() {
        return server;
    }

    public Postgres postgres() {
        return postgres;
    }

    public Set<String> poolNames() {
        return POOLS.keySet();
    }

    public void installPools() {
        List<Path> files = new ArrayList<>();
        POOLS.forEach((name, settings) -> files.add(poolFile(name, settings)));
        server.install(files).assertSucceeded();
    }

    /** Writes a properties file for a pool over this database, named after it unless the settings say otherwise. */
    public Path poolFile(String database, Map<String, String> settings) {
        Properties properties = new Properties();
        properties.setProperty("poolName", database);
        properties.setProperty("jndiName", "java:global/jdbc/" + database);
        properties.setProperty("url", postgres.url(database));
        properties.setProperty("user", postgres.user());
        properties.setProperty("password", postgres.password());
        properties.setProperty("driverPath", jarOf(org.postgresql.Driver.class).toString());
        properties.putAll(settings);
        try {
            Path file = Files.createTempFile(serverHome.getParent(), database, ".properties");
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
                statement.execute("CREATE TABLE note (text varchar)");
            }
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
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
