package io.bucketpool.it.stage;

import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A management user with a password, for as long as this is open. Payara lets nobody in without one meanwhile. */
public final class Login implements AutoCloseable {
    public static final String USER = "operator";
    public static final String PASSWORD = "Night-shift-7";

    private static final String REALM = "--authrealmname=admin-realm";

    private final Server server;
    private final Path passwords;

    public Login(Server server) throws IOException {
        this.server = server;
        passwords = Files.writeString(server.folder.resolve("operator.txt"), "AS_ADMIN_PASSWORD=" + PASSWORD);
        if (server.brand == Brand.PAYARA) {
            Path onlyNew = Files.writeString(server.folder.resolve("new.txt"), "AS_ADMIN_USERPASSWORD=" + PASSWORD);
            server.commandLine("--passwordfile=" + onlyNew, "create-file-user", REALM, "--groups=asadmin", USER)
                    .requireSuccess();
        } else {
            server.tool(
                            "add-user.sh",
                            "-sc",
                            server.folder.resolve("configuration").toString(),
                            "-u",
                            USER,
                            "-p",
                            PASSWORD)
                    .requireSuccess();
        }
    }

    @Override
    public void close() {
        if (server.brand == Brand.PAYARA) {
            server.commandLine("--user=" + USER, "--passwordfile=" + passwords, "delete-file-user", REALM, USER)
                    .requireSuccess();
        }
    }
}
