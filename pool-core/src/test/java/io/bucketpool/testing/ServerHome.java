package io.bucketpool.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** The temporary folder and the port of one {@link DatabaseServer}. */
final class ServerHome {
    /** Database servers refuse to run as root, and are then run as their package's account. */
    static final boolean ROOT = "root".equals(System.getProperty("user.name"));

    static final String LOG = "server.log";

    final Path folder;
    final int port;
    private final String account;

    ServerHome(String account) throws IOException {
        this.account = account;
        folder = handOver(Files.createTempDirectory("bucketpool-" + account));
        try (ServerSocket probe = new ServerSocket(0, 1, InetAddress.getByName(DatabaseServer.HOST))) {
            port = probe.getLocalPort();
        }
    }

    Path write(String name, String text) throws IOException {
        return handOver(Files.writeString(folder.resolve(name), text));
    }

    void run(List<String> command) {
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

    String log() throws IOException {
        return Files.exists(folder.resolve(LOG)) ? Files.readString(folder.resolve(LOG)) : "";
    }

    void delete() {
        try (Stream<Path> files = Files.walk(folder)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** The first column of what a query with one parameter gives the server's administrator. */
    static List<String> ask(DatabaseServer server, String sql, String parameter) throws SQLException {
        try (Connection admin = server.admin();
                PreparedStatement query = admin.prepareStatement(sql)) {
            query.setString(1, parameter);
            List<String> values = new ArrayList<>();
            for (ResultSet rows = query.executeQuery(); rows.next(); ) {
                values.add(rows.getString(1));
            }
            return values;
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
