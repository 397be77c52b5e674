package io.bucketpool.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What every {@link DatabaseServer} here has: a temporary folder, a port, a superuser, and an end with the JVM. */
abstract class LocalDatabase implements DatabaseServer {

    /** Database servers refuse to run as root, and are then run as their package's account. */
    static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    static final String LOG = "server.log";

    /** One for all, since a replica has the password of its primary. MySQL replicates with 32 characters at most. */
    private static final String PASSWORD = ("pw-" + UUID.randomUUID()).substring(0, 32);

    final Path folder;
    final String account;

    private final int port;
    private final Thread closeAtExit = new Thread(this::destroy);
    volatile boolean stalled;

    LocalDatabase(String account) {
        this.account = account;
        // DriverManager looks for drivers only once, perhaps on a thread of another test that could not see them.
        ServiceLoader.load(Driver.class).forEach(registered -> {});
        port = FreePort.take();
        try {
            folder = handOver(Files.createTempDirectory("bucketpool-" + account));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static <D extends LocalDatabase> D launch(D database) {
        database.create();
        database.start();
        return database;
    }

    final void create() {
        Runtime.getRuntime().addShutdownHook(closeAtExit);
        try {
            initialise();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Creates the server's files. */
    abstract void initialise() throws IOException;

    /** Stops the server at once, if it is running. */
    abstract void halt();

    /** The running server's first process. */
    abstract ProcessHandle process();

    @Override
    public final void stall() {
        signal("STOP");
        stalled = true;
    }

    @Override
    public final void wake() {
        signal("CONT");
        stalled = false;
    }

    /** The first process comes first, so that it starts no other meanwhile. One of the others may just have ended. */
    private void signal(String name) {
        ProcessHandle first = process();
        run(List.of("sh", "-c", "kill -%s %s".formatted(name, first.pid())));
        String others = first.descendants().map(other -> " " + other.pid()).collect(Collectors.joining());
        run(List.of("sh", "-c", "for id in %s; do kill -%s $id || true; done".formatted(others, name)));
    }

    @Override
    public final int port() {
        return port;
    }

    @Override
    public final String user() {
        return "bucketpool";
    }

    @Override
    public final String password() {
        return PASSWORD;
    }

    @Override
    public final void close() {
        if (Runtime.getRuntime().removeShutdownHook(closeAtExit)) {
            destroy();
        }
    }

    final void write(String name, String text) throws IOException {
        handOver(Files.writeString(folder.resolve(name), text));
    }

    final void run(List<String> command) {
        try {
            Process process = new ProcessBuilder(command)
                    .directory(folder.toFile())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes());
            if (process.onExit().join().exitValue() != 0) {
                throw new IllegalStateException(command + " failed:\n" + output + log());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    final String log() throws IOException {
        return Files.exists(folder.resolve(LOG)) ? Files.readString(folder.resolve(LOG)) : "";
    }

    final void execute(String... statements) throws SQLException {
        try (Connection admin = admin();
                Statement statement = admin.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** The first column of what a query with one parameter gives the server's administrator. */
    final List<String> ask(String sql, String parameter) throws SQLException {
        try (Connection admin = admin();
                PreparedStatement query = admin.prepareStatement(sql)) {
            query.setString(1, parameter);
            List<String> values = new ArrayList<>();
            for (ResultSet rows = query.executeQuery(); rows.next(); ) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    private void destroy() {
        halt();
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Path handOver(Path file) throws IOException {
        return ROOT
                ? Files.setOwner(
                        file,
                        file.getFileSystem().getUserPrincipalLookupService().lookupPrincipalByName(account))
                : file;
    }
}
