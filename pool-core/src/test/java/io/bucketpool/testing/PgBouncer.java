package io.bucketpool.testing;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A throwaway PgBouncer on loopback, before a {@link Postgres}. */
public final class PgBouncer implements AutoCloseable {
    private final Process process;
    private final int port = FreePort.take();

    /**
     * @param mode its {@code pool_mode}
     * @param settings further lines of its configuration
     */
    public PgBouncer(Postgres server, String mode, String... settings) throws IOException {
        Path program = Prerequisite.program(
                List.of(Path.of("/usr/sbin/pgbouncer")),
                "PgBouncer is not installed (on Debian: apt-get install pgbouncer)");
        server.write("bouncer.users", "\"%s\" \"%s\"\n".formatted(server.user(), server.password()));
        server.write("bouncer.ini", """
                [databases]
                * = host=%1$s port=%2$s
                [pgbouncer]
                listen_addr = %1$s
                listen_port = %3$s
                unix_socket_dir =
                auth_type = scram-sha-256
                auth_file = bouncer.users
                pool_mode = %4$s
                ignore_startup_parameters = extra_float_digits
                %5$s
                """.formatted(
                        DatabaseServer.HOST, server.port(), port, mode, String.join("\n", settings)));
        List<String> command = new ArrayList<>(List.of(program.toString(), "bouncer.ini"));
        command.addAll(LocalDatabase.ROOT ? List.of("--user=" + server.account) : List.of());
        process = new ProcessBuilder(command)
                .directory(server.folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(server.folder.resolve("bouncer.log").toFile())
                .start();
        await().ignoreExceptions().untilAsserted(() -> new Socket(DatabaseServer.HOST, port).close());
    }

    public int port() {
        return port;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
