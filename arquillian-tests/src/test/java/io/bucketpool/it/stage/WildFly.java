package io.bucketpool.it.stage;

import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;

final class WildFly extends Server {
    private static final String ENTRIES = "/subsystem=resource-adapters/resource-adapter=";

    /** A scan every three seconds, in place of every two minutes. */
    private static final String QUICK_RECOVERY = "-Dcom.arjuna.ats.arjuna.recovery.periodicRecoveryPeriod=2"
            + " -Dcom.arjuna.ats.arjuna.recovery.recoveryBackoffPeriod=1"
            + " -Dcom.arjuna.ats.jta.orphanSafetyInterval=5000";

    WildFly(Path home, Path base, Path release) throws IOException {
        super("wildfly", home, base, release);
        copyTree(home.resolve("standalone"), base);
    }

    @Override
    public String jmxUrl() {
        return "service:jmx:remote+http://" + HOST + ":" + adminPort;
    }

    @Override
    public String lookupName(String poolName) {
        return "java:/jdbc/" + poolName;
    }

    @Override
    public void deploy(Path archive) {
        administer("deploy --force " + archive).assertSucceeded();
    }

    @Override
    public void undeploy(Path archive) {
        administer("undeploy " + archive.getFileName()).assertSucceeded();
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
        administer(commands.toArray(String[]::new));
    }

    @Override
    public void removeByHand(String entry) {
        administer(ENTRIES + entry + ":remove").assertSucceeded();
    }

    @Override
    public void addOwnPools(Path driver, Postgres postgres, String database) {
        String common = " --driver-name=%s --user-name=%s --password=%s --max-pool-size=32"
                .formatted(driver.getFileName(), postgres.user(), postgres.password());
        administer(
                        "deploy " + driver,
                        "data-source add --name=ownLocal --jndi-name=java:/jdbc/ownLocal" + common
                                + " --connection-url=" + postgres.url(database),
                        "xa-data-source add --name=ownXa --jndi-name=java:/jdbc/ownXa" + common
                                + " --xa-datasource-class=org.postgresql.xa.PGXADataSource --xa-datasource-properties=URL="
                                + postgres.url(database))
                .assertSucceeded();
    }

    @Override
    public void reboot() {
        administer("reload").assertSucceeded();
        awaitReady();
    }

    @Override
    public String storeSecret(String alias, String password) throws IOException {
        String store = "/subsystem=elytron/secret-key-credential-store=keys";
        String expressions = "/subsystem=elytron/expression=encryption";
        Command.Result result = administer(
                store + ":add(path=keys.store, relative-to=jboss.server.config.dir)",
                expressions + ":add(resolvers=[{name=main, credential-store=keys, secret-key=key}])",
                expressions + ":create-expression(resolver=main, clear-text=\"" + password + "\")");
        result.assertSucceeded();
        return result.output().replaceFirst("(?s).*(\\$\\{ENC::[^}]*}).*", "$1");
    }

    @Override
    public long loggedTransactions() throws IOException {
        try (Stream<Path> files = Files.walk(base.resolve("data/tx-object-store"))) {
            return files.filter(file -> file.getParent().endsWith("AtomicAction"))
                    .count();
        }
    }

    @Override
    public Command.Result administer(String... commands) {
        List<String> command = new ArrayList<>(
                List.of(home.resolve("bin/jboss-cli.sh").toString(), "--connect", "--file=" + writeScript(commands)));
        command.addAll(toolOptions());
        return Command.run(command, toolEnvironment());
    }

    @Override
    List<String> launchCommand() {
        return List.of(
                home.resolve("bin/standalone.sh").toString(),
                "-b=" + HOST,
                "-bmanagement=" + HOST,
                "-Djboss.http.port=" + httpPort,
                "-Djboss.https.port=" + otherPort,
                "-Djboss.management.http.port=" + adminPort);
    }

    @Override
    Map<String, String> launchEnvironment() {
        return Map.of(
                "JBOSS_HOME", home.toString(),
                "JBOSS_BASE_DIR", base.toString(),
                "JAVA_OPTS", "-Xmx768m -Djava.net.preferIPv4Stack=true " + QUICK_RECOVERY + " " + JVM_OPTIONS);
    }

    @Override
    boolean isReady() throws Exception {
        try (JMXConnector jmx = connectJmx()) {
            return !jmx.getMBeanServerConnection()
                    .getAttribute(new ObjectName("jboss.as:management-root=server"), "serverState")
                    .equals("starting");
        }
    }

    @Override
    List<String> toolOptions() {
        return List.of("--controller=" + HOST + ":" + adminPort, "--timeout=60000");
    }

    @Override
    Map<String, String> toolEnvironment() {
        return Map.of("JBOSS_HOME", home.toString(), "JAVA_OPTS", QUICK_START);
    }
}
