package io.bucketpool.testing;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server on a free loopback port, run from the installed programs. */
public final class Postgres implements AutoCloseable {
    private static final String HOST = "127.0.0.1";
    private static final String USER = "bucketpool";
    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");

    /** The server's programs refuse to run as root. */
    private static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    private final Path programs;
    private final Path home;
    private final int port;
    private final String password = "pw-" + UUID.randomUUID();
    private final Thread closeAtExit = new Thread(this::destroy);

    private Postgres(Path programs) throws IOException {
        this.programs = programs;
        this.home = Files.createTempDirectory("bucketpool-postgres");
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            this.port = probe.getLocalPort();
        }
    }

    /** Creates and starts a server. Without the programs the calling test is skipped, or fails when CI=true. */
    public static Postgres launch() {
        try {
            Postgres postgres = new Postgres(findPrograms());
            Runtime.getRuntime().addShutdownHook(postgres.closeAtExit);
            postgres.initialise();
            postgres.start();
            return postgres;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return port;
    }

    /** The superuser, who owns every database. */
    public String user() {
        return USER;
    }

    public String password() {
        return password;
    }

    public String url(String database) {
        return "jdbc:postgresql://" + HOST + ":" + port + "/" + database;
    }

    /** Creates an empty database and returns its URL. */
    public String createDatabase(String database) throws SQLException {
        try (Connection admin = admin();
                Statement statement = admin.createStatement()) {
            statement.execute("CREATE DATABASE \"" + database.replace("\"", "\"\"") + '"');
        }
        return url(database);
    }

    /** A new connection to the maintenance database, so that it does not count in {@link #sessions}. */
    public Connection admin() throws SQLException {
        return connect("postgres");
    }

    /** A new connection from the driver, with no pool. */
    public Connection connect(String database) throws SQLException {
        return DriverManager.getConnection(url(database), USER, password);
    }

    /** How many clients are connected to a database, as the server sees it. */
    public int sessions(String database) throws SQLException {
        try (Connection admin = admin();
                PreparedStatement count = admin.prepareStatement(
                        "SELECT count(*) FROM pg_stat_activity WHERE datname = ? AND backend_type = 'client backend'")) {
            count.setString(1, database);
            try (ResultSet row = count.executeQuery()) {
                row.next();
                return row.getInt(1);
            }
        }
    }

    /** Starts the server again after {@link #stop}, on the same port and with the same data. */
    public void start() {
        run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=server.log");
    }

    /** Ends every session and stops the server. */
    public void stop() {
        run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=fast");
    }

    /** Stops the server and deletes its files. */
    @Override
    public void close() {
        if (Runtime.getRuntime().removeShutdownHook(closeAtExit)) {
            destroy();
        }
    }

    private void initialise() throws IOException {
        Files.writeString(home.resolve("password"), password);
        if (ROOT) {
            var owner = home.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName("postgres");
            Files.setOwner(home, owner);
            Files.setOwner(home.resolve("password"), owner);
        }
        run(
                "initdb",
                "--pgdata=data",
                "--username=" + USER,
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync");
        String settings = """
                listen_addresses = '%s'
                port = %s
                unix_socket_directories = ''
                max_connections = 400
                max_prepared_transactions = 400
                fsync = off
                """.formatted(HOST, port);
        Files.writeString(home.resolve("data/postgresql.conf"), settings, StandardOpenOption.APPEND);
    }

    private void destroy() {
        if (Files.exists(home.resolve("data/postmaster.pid"))) {
            run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate");
        }
        try (Stream<Path> files = Files.walk(home)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", "postgres", "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        try {
            Process process = new ProcessBuilder(command)
                    .directory(home.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes());
            if (process.onExit().join().exitValue() != 0) {
                Path log = home.resolve("server.log");
                throw new IllegalStateException(
                        command + " failed:\n" + output + (Files.exists(log) ? Files.readString(log) : ""));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Path findPrograms() throws IOException {
        List<Path> candidates = new ArrayList<>(configuredPrograms());
        if (Files.isDirectory(DEBIAN_VERSIONS)) {
            try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
                versions.sorted(Comparator.reverseOrder()).forEach(version -> candidates.add(version.resolve("bin")));
            }
        }
        for (Path folder : candidates) {
            if (Files.isExecutable(folder.resolve("initdb"))) {
                return folder;
            }
        }
        String message = "PostgreSQL's server programs are not installed (on Debian: apt-get install postgresql)";
        if ("true".equals(System.getenv("CI"))) {
            throw new IllegalStateException(message);
        }
        return abort(message);
    }

    private static List<Path> configuredPrograms() {
        try {
            Process process = new ProcessBuilder("pg_config", "--bindir").start();
            return List.of(Path.of(new String(process.getInputStream().readAllBytes()).strip()));
        } catch (IOException notOnThePath) {
            return List.of();
        }
    }
}
