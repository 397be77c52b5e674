package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A throwaway MariaDB server. */
public final class MariaDb extends LocalDatabase {

    private static final int UNKNOWN_THREAD = 1094;

    private final Path daemon;
    private final List<String> options;
    private volatile Process process;

    private MariaDb(Path daemon, String... options) {
        super("mysql");
        this.daemon = daemon;
        this.options = List.of(options);
    }

    /** Creates and starts a server. Without the programs the calling test is skipped, or fails when CI=true. */
    public static MariaDb launch(String... options) {
        return launch(new MariaDb(find("mariadbd"), options));
    }

    @Override
    public String url(int port, String database) {
        return "jdbc:mariadb://" + HOST + ":" + port + "/" + database;
    }

    @Override
    public String createDatabase(String database) throws SQLException {
        execute("CREATE DATABASE `" + database.replace("`", "``") + '`');
        return url(database);
    }

    @Override
    public Connection admin() throws SQLException {
        return connect("mysql");
    }

    @Override
    public List<String> sessionIds(String database) throws SQLException {
        return ask("SELECT id FROM information_schema.processlist WHERE db = ?", database);
    }

    @Override
    public void kill(String sessionId) throws SQLException {
        try {
            execute("KILL " + Long.parseLong(sessionId));
        } catch (SQLException e) {
            if (e.getErrorCode() != UNKNOWN_THREAD) {
                throw e;
            }
        }
    }

    @Override
    public void start() {
        List<String> command = command(
                daemon,
                "--bind-address=" + HOST,
                "--port=" + port(),
                "--socket=" + folder.resolve("socket"),
                "--init-file=" + folder.resolve("users.sql"),
                "--max-connections=400");
        command.addAll(options);
        try {
            process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(folder.resolve(LOG).toFile())
                    .start();
            await().atMost(Duration.ofMinutes(1)).until(() -> !process.isAlive() || acceptsLogins());
            if (!process.isAlive()) {
                throw new IllegalStateException(command + " failed:\n" + log());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void stop() {
        process.destroy();
        process.onExit().join();
    }

    @Override
    void initialise() throws IOException {
        write("users.sql", """
                CREATE USER IF NOT EXISTS %1$s IDENTIFIED BY '%2$s';
                GRANT ALL ON *.* TO %1$s WITH GRANT OPTION;
                """.formatted(user(), password()));
        run(command(find("mariadb-install-db"), "--skip-test-db"));
    }

    private List<String> command(Path program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                "--skip-name-resolve",
                "--innodb-log-file-size=8M",
                "--innodb-buffer-pool-size=16M",
                "--innodb-flush-log-at-trx-commit=0",
                "--debug-no-sync"));
        if (ROOT) {
            command.add("--user=" + account);
        }
        command.addAll(List.of(arguments));
        return command;
    }

    private boolean acceptsLogins() {
        try (Connection admin = admin()) {
            return admin.isValid(0);
        } catch (SQLException notYet) {
            return false;
        }
    }

    @Override
    void halt() {
        if (process != null) {
            process.destroyForcibly().onExit().join();
        }
    }

    /** Debian keeps the daemon in a folder that is not on a user's path. */
    private static Path find(String program) {
        return Prerequisite.program(
                Stream.concat(Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                        .map(folder -> Path.of(folder, program))
                        .toList(),
                "MariaDB's server programs are not installed (on Debian: apt-get install mariadb-server)");
    }
}
