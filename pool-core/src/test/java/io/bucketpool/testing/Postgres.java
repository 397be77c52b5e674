package io.bucketpool.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway PostgreSQL server. */
public final class Postgres extends LocalDatabase {

    private static final Path DEBIAN_VERSIONS = Path.of("/usr/lib/postgresql");
    private static final String PID_FILE = "data/postmaster.pid";

    private final Path programs;

    /** What this server is copied from, or null. */
    private Postgres original;

    private Postgres(Path programs, Postgres original) {
        super("postgres");
        this.original = original;
        this.programs = programs;
    }

    /** Creates and starts a server. Without the programs the calling test is skipped, or fails when CI=true. */
    public static Postgres launch() {
        return launch(new Postgres(findPrograms(), null));
    }

    /** Starts a streaming replica of this server. */
    Postgres launchReplica() {
        return launch(new Postgres(programs, this));
    }

    /** Throws the data away, and starts again as a streaming replica. */
    void becomeReplicaOf(Postgres primary) {
        halt();
        original = primary;
        run(List.of("rm", "-r", "data"));
        try {
            initialise();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        start();
    }

    String connectionString(int port) {
        return "host=%s port=%s user=%s password=%s".formatted(HOST, port, user(), password());
    }

    @Override
    ProcessHandle process() {
        try {
            return ProcessHandle.of(Long.parseLong(
                            Files.readAllLines(folder.resolve(PID_FILE)).get(0)))
                    .orElseThrow();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void crash() {
        ProcessHandle postmaster = process();
        List<ProcessHandle> backends = postmaster.descendants().toList();
        postmaster.destroyForcibly();
        backends.forEach(ProcessHandle::destroyForcibly);
        stalled = false;
        try {
            Files.delete(folder.resolve(PID_FILE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String url(int port, String database) {
        return "jdbc:postgresql://" + HOST + ":" + port + "/" + database;
    }

    @Override
    public String createDatabase(String database) throws SQLException {
        execute("CREATE DATABASE \"" + database.replace("\"", "\"\"") + '"');
        return url(database);
    }

    @Override
    public Connection admin() throws SQLException {
        return connect("postgres");
    }

    @Override
    public List<String> sessionIds(String database) throws SQLException {
        return ask("SELECT pid FROM pg_stat_activity WHERE datname = ? AND backend_type = 'client backend'", database);
    }

    @Override
    public void kill(String sessionId) throws SQLException {
        ask("SELECT pg_terminate_backend(?::int, 10000)", sessionId);
    }

    @Override
    public void start() {
        run("pg_ctl", "start", "--wait", "--pgdata=data", "--log=" + LOG);
    }

    @Override
    public void stop() {
        run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=fast");
    }

    @Override
    void initialise() throws IOException {
        if (original == null) {
            createFiles();
        } else {
            run(
                    "pg_basebackup",
                    "--pgdata=data",
                    "--write-recovery-conf",
                    "--checkpoint=fast",
                    "--no-sync",
                    "--dbname=" + connectionString(original.port()));
        }
        configure();
    }

    private void createFiles() throws IOException {
        write("password", password());
        run(
                "initdb",
                "--pgdata=data",
                "--username=" + user(),
                "--pwfile=password",
                "--auth=scram-sha-256",
                "--encoding=UTF8",
                "--no-locale",
                "--no-sync");
    }

    private void configure() throws IOException {
        String settings = """
                listen_addresses = '%s'
                port = %s
                unix_socket_directories = ''
                max_connections = 400
                max_prepared_transactions = 400
                fsync = off
                """.formatted(HOST, port());
        Files.writeString(folder.resolve("data/postgresql.conf"), settings, StandardOpenOption.APPEND);
    }

    @Override
    void halt() {
        if (stalled) {
            wake();
        }
        if (Files.exists(folder.resolve(PID_FILE))) {
            run("pg_ctl", "stop", "--wait", "--pgdata=data", "--mode=immediate");
        }
    }

    private void run(String program, String... arguments) {
        List<String> command = new ArrayList<>(ROOT ? List.of("runuser", "-u", account, "--") : List.of());
        command.add(programs.resolve(program).toString());
        command.addAll(List.of(arguments));
        run(command);
    }

    private static Path findPrograms() {
        List<Path> candidates = new ArrayList<>(configuredPrograms());
        if (Files.isDirectory(DEBIAN_VERSIONS)) {
            try (Stream<Path> versions = Files.list(DEBIAN_VERSIONS)) {
                versions.sorted(Comparator.reverseOrder()).forEach(version -> candidates.add(version.resolve("bin")));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return Prerequisite.program(
                        candidates.stream()
                                .map(folder -> folder.resolve("initdb"))
                                .toList(),
                        "PostgreSQL's server programs are not installed (on Debian: apt-get install postgresql)")
                .getParent();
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
