package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What the throwaway servers of MariaDB and MySQL have in common. */
public abstract class MySqlFamily extends LocalDatabase {

    private static final int UNKNOWN_THREAD = 1094;
    private static final Map<String, MySqlFamily> NEVER_STARTED = new ConcurrentHashMap<>();

    final Path daemon;
    private final String scheme;
    private final List<String> options;
    private volatile List<String> laterOptions = List.of();
    private volatile Process process;

    /** What this server's first files are copied from, or null. */
    private MySqlFamily original;

    MySqlFamily(String account, String scheme, Path daemon, String... options) {
        super(account);
        this.scheme = scheme;
        this.daemon = daemon;
        this.options = List.of(options);
    }

    /** Gives each server a copy of new files that are made once, which is far quicker than making them again. */
    static void createAll(List<? extends MySqlFamily> servers) {
        for (MySqlFamily server : servers) {
            server.original = NEVER_STARTED.computeIfAbsent(server.scheme, scheme -> {
                MySqlFamily blank = server instanceof MariaDb ? new MariaDb() : new MySql();
                blank.create();
                return blank;
            });
            server.create();
        }
    }

    static void launchAll(List<? extends MySqlFamily> servers) {
        createAll(servers);
        servers.parallelStream().forEach(MySqlFamily::start);
    }

    /** Sets further options for every later start, in place of those of the last call, as an edit of my.cnf does. */
    final void startNextWith(String... more) {
        laterOptions = List.of(more);
    }

    @Override
    final ProcessHandle process() {
        return process.toHandle();
    }

    /** Creates the data folder. */
    abstract void install();

    /** For every program of the server's. */
    abstract List<String> ownOptions();

    @Override
    public String url(int port, String database) {
        return "jdbc:" + scheme + "://" + HOST + ":" + port + "/" + database;
    }

    @Override
    public void crash() {
        halt();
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
        command.addAll(laterOptions);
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
                SET sql_log_bin = 0;
                CREATE USER IF NOT EXISTS %1$s IDENTIFIED BY '%2$s';
                GRANT ALL ON *.* TO %1$s WITH GRANT OPTION;
                """.formatted(user(), password()));
        if (original == null) {
            install();
        } else {
            run(List.of("cp", "-a", original.folder.resolve("data").toString(), "data"));
            // MySQL keeps the server's UUID here.
            Files.deleteIfExists(folder.resolve("data/auto.cnf"));
        }
    }

    final List<String> command(Path program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                program.toString(),
                "--no-defaults",
                "--datadir=" + folder.resolve("data"),
                // A server that starts deletes the temporary tables that it finds there, also those of another.
                "--tmpdir=" + folder,
                "--skip-name-resolve",
                "--innodb-buffer-pool-size=16M",
                "--innodb-flush-log-at-trx-commit=0"));
        command.addAll(ownOptions());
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
}
