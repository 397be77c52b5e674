package io.bucketpool.it.stage;

import io.bucketpool.servers.Result;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

record WildFlyAdministrator(Server server) implements Administrator {

    private static final String ENTRIES = "/subsystem=resource-adapters/resource-adapter=";

    @Override
    public String lookupName(String poolName) {
        return "java:/jdbc/" + poolName;
    }

    @Override
    public void defineByHand(String entry, Map<String, String> settings) {
        String definition = ENTRIES + entry + "/connection-definitions=" + entry;
        List<String> commands = new ArrayList<>(List.of(
                ENTRIES + entry + ":add(archive=bucketpool.rar, transaction-support=LocalTransaction)",
                definition + ":add(class-name=io.bucketpool.rar.BucketManagedConnectionFactory, jndi-name="
                        + lookupName(entry) + ")"));
        settings.forEach((name, value) ->
                commands.add(definition + "/config-properties=" + name + ":add(value=\"" + value + "\")"));
        commands.add(ENTRIES + entry + ":activate");
        server.administer(commands.toArray(String[]::new));
    }

    @Override
    public void removeByHand(String entry) {
        server.administer(ENTRIES + entry + ":remove").requireSuccess();
    }

    @Override
    public void addOwnPools(Path driver, Postgres postgres, String database) {
        String common = " --driver-name=%s --user-name=%s --password=%s --max-pool-size=32"
                .formatted(driver.getFileName(), postgres.user(), postgres.password());
        server.administer(
                        "deploy " + driver,
                        "data-source add --name=ownLocal --jndi-name=java:/jdbc/ownLocal" + common
                                + " --connection-url=" + postgres.url(database),
                        "xa-data-source add --name=ownXa --jndi-name=java:/jdbc/ownXa" + common
                                + " --xa-datasource-class=org.postgresql.xa.PGXADataSource --xa-datasource-properties=URL="
                                + postgres.url(database))
                .requireSuccess();
    }

    @Override
    public String storeSecret(String alias, String password) throws IOException {
        String store = "/subsystem=elytron/secret-key-credential-store=keys";
        String expressions = "/subsystem=elytron/expression=encryption";
        Result result = server.administer(
                store + ":add(path=keys.store, relative-to=jboss.server.config.dir)",
                expressions + ":add(resolvers=[{name=main, credential-store=keys, secret-key=key}])",
                expressions + ":create-expression(resolver=main, clear-text=\"" + password + "\")");
        result.requireSuccess();
        return result.output().replaceFirst("(?s).*(\\$\\{ENC::[^}]*}).*", "$1");
    }

    /** A kill can leave an empty record. WildFly rolls its branches back, and never deletes it. */
    @Override
    public long loggedTransactions() throws IOException {
        try (Stream<Path> files = Files.walk(server.folder.resolve("data/tx-object-store"))) {
            return files.filter(file -> file.getParent().endsWith("AtomicAction"))
                    .filter(file -> file.toFile().length() > 0)
                    .count();
        }
    }
}
