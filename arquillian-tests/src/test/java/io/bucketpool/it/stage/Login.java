package io.bucketpool.it.stage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A management user with a password, for as long as this is open. Payara lets nobody in without one meanwhile. */
public final class Login implements AutoCloseable {
    public static final String USER = "operator";
    public static final String PASSWORD = "Night-shift-7";

    private final Server server;
    private final Path passwords;

    public Login(Server server) throws IOException {
        this.server = server;
        passwords = Files.writeString(server.base.resolve("operator.txt"), "AS_ADMIN_PASSWORD=" + PASSWORD);
        if (server instanceof Payara) {
            Path onlyNew = Files.writeString(server.base.resolve("new.txt"), "AS_ADMIN_USERPASSWORD=" + PASSWORD);
            run(
                    "asadmin",
                    "--passwordfile=" + onlyNew,
                    "create-file-user",
                    "--authrealmname=admin-realm",
                    "--groups=asadmin",
                    USER);
        } else {
            run("add-user.sh", "-sc", server.base.resolve("configuration").toString(), "-u", USER, "-p", PASSWORD);
        }
    }

    @Override
    public void close() {
        if (server instanceof Payara) {
            run(
                    "asadmin",
                    "--user=" + USER,
                    "--passwordfile=" + passwords,
                    "delete-file-user",
                    "--authrealmname=admin-realm",
                    USER);
        }
    }

    private void run(String tool, String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(server.home.resolve("bin").resolve(tool).toString()));
        if (server instanceof Payara) {
            command.addAll(server.toolOptions());
        }
        command.addAll(List.of(arguments));
        Command.run(command, server.toolEnvironment()).assertSucceeded();
    }
}
