package io.bucketpool.it.stage;

import static java.util.stream.Collectors.joining;

import io.bucketpool.servers.Server;
import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

record PayaraAdministrator(Server server) implements Administrator {

    @Override
    public String lookupName(String poolName) {
        return "jdbc/" + poolName;
    }

    @Override
    public void defineByHand(String entry, Map<String, String> settings) {
        String properties = settings.entrySet().stream()
                .map(setting -> setting.getKey() + "=\"" + setting.getValue() + "\"")
                .collect(joining(":"));
        server.administer(
                "create-connector-connection-pool --raname bucketpool --connectiondefinition javax.sql.DataSource"
                        + " --property '" + properties + "' " + entry,
                "create-connector-resource --poolname " + entry + " " + lookupName(entry),
                "ping-connection-pool " + entry);
    }

    @Override
    public void removeByHand(String entry) {
        server.commandLine("delete-connector-connection-pool", "--cascade=true", entry)
                .requireSuccess();
    }

    @Override
    public void addOwnPools(Path driver, Postgres postgres, String database) {
        String create =
                "create-jdbc-connection-pool --property serverName=%s:portNumber=%d:databaseName=%s:user=%s:password=%s"
                        .formatted(Server.HOST, postgres.port(), database, postgres.user(), postgres.password());
        server.administer(
                        "add-library " + driver,
                        create
                                + " --datasourceclassname org.postgresql.ds.PGSimpleDataSource --restype javax.sql.DataSource ownLocal",
                        create
                                + " --datasourceclassname org.postgresql.xa.PGXADataSource --restype javax.sql.XADataSource ownXa",
                        "create-jdbc-resource --connectionpoolid ownLocal jdbc/ownLocal",
                        "create-jdbc-resource --connectionpoolid ownXa jdbc/ownXa")
                .requireSuccess();
    }

    @Override
    public String storeSecret(String alias, String password) throws IOException {
        Path file = Files.writeString(server.folder.resolve("alias.txt"), "AS_ADMIN_ALIASPASSWORD=" + password);
        server.commandLine("--passwordfile=" + file, "create-password-alias", alias)
                .requireSuccess();
        return "${ALIAS=" + alias + "}";
    }

    /** Its log is a ring in a binary format, so this asks the server what it has read from there and not finished. */
    @Override
    public long loggedTransactions() throws Exception {
        return Long.parseLong(Application.call(server, "payara-log"));
    }
}
