package io.bucketpool.it.stage;

import static java.util.stream.Collectors.joining;

import io.bucketpool.testing.Postgres;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

final class Payara extends Server {
    private static final String DOMAIN = "domain1";
    private static final String CONFIGURATION = "config/domain.xml";

    Payara(Path home, Path base, Path release) throws IOException, TransformerException {
        super("payara", home, base, release);
        Path stock = home.resolve("glassfish/domains").resolve(DOMAIN);
        copyTree(stock, base.resolve(DOMAIN));
        Transformer loopback = TransformerFactory.newDefaultInstance()
                .newTransformer(new StreamSource(new File("../demo/payara-loopback.xsl")));
        Map.of("http", httpPort, "admin", adminPort, "jmx", otherPort).forEach(loopback::setParameter);
        loopback.transform(
                new StreamSource(stock.resolve(CONFIGURATION).toFile()),
                new StreamResult(base.resolve(DOMAIN).resolve(CONFIGURATION).toFile()));
    }

    @Override
    public String jmxUrl() {
        return "service:jmx:rmi:///jndi/rmi://" + HOST + ":" + otherPort + "/jmxrmi";
    }

    @Override
    public String lookupName(String poolName) {
        return "jdbc/" + poolName;
    }

    @Override
    public void deploy(Path archive) {
        asadmin("deploy", "--force=true", archive.toString()).assertSucceeded();
    }

    @Override
    public void undeploy(Path archive) {
        String name = archive.getFileName().toString().replaceFirst("\\.\\w+$", "");
        asadmin("undeploy", "--cascade=true", name).assertSucceeded();
    }

    @Override
    public void defineByHand(String entry, Map<String, String> settings) {
        String properties = settings.entrySet().stream()
                .map(setting -> setting.getKey() + "=\"" + setting.getValue() + "\"")
                .collect(joining(":"));
        administer(
                "create-connector-connection-pool --raname bucketpool --connectiondefinition javax.sql.DataSource"
                        + " --property '" + properties + "' " + entry,
                "create-connector-resource --poolname " + entry + " " + lookupName(entry),
                "ping-connection-pool " + entry);
    }

    @Override
    public void removeByHand(String entry) {
        asadmin("delete-connector-connection-pool", "--cascade=true", entry).assertSucceeded();
    }

    @Override
    public void addOwnPools(Path driver, Postgres postgres, String database) {
        String create =
                "create-jdbc-connection-pool --property serverName=%s:portNumber=%d:databaseName=%s:user=%s:password=%s"
                        .formatted(HOST, postgres.port(), database, postgres.user(), postgres.password());
        administer(
                        "add-library " + driver,
                        create
                                + " --datasourceclassname org.postgresql.ds.PGSimpleDataSource --restype javax.sql.DataSource ownLocal",
                        create
                                + " --datasourceclassname org.postgresql.xa.PGXADataSource --restype javax.sql.XADataSource ownXa",
                        "create-jdbc-resource --connectionpoolid ownLocal jdbc/ownLocal",
                        "create-jdbc-resource --connectionpoolid ownXa jdbc/ownXa")
                .assertSucceeded();
    }

    @Override
    public void reboot() {
        Command.run(
                        List.of(home.resolve("bin/asadmin").toString(), "stop-domain", "--domaindir=" + base),
                        toolEnvironment())
                .assertSucceeded();
        awaitExit();
        start();
    }

    @Override
    public String storeSecret(String alias, String password) throws IOException {
        Path file = Files.writeString(base.resolve("alias.txt"), "AS_ADMIN_ALIASPASSWORD=" + password);
        asadmin("--passwordfile=" + file, "create-password-alias", alias).assertSucceeded();
        return "${ALIAS=" + alias + "}";
    }

    /** Its log is a ring in a binary format, so this asks the server what it has read from there and not finished. */
    @Override
    public long loggedTransactions() throws Exception {
        return Long.parseLong(Application.call(this, "payara-log"));
    }

    /** A script runs on past an error, and its exit code is only that of the last command. */
    @Override
    public Command.Result administer(String... commands) {
        Command.Result result = asadmin("multimode", "--encoding=UTF-8", "--file=" + writeScript(commands));
        return result.output().contains(" failed.") ? new Command.Result(1, result.output()) : result;
    }

    @Override
    List<String> launchCommand() {
        return List.of(home.resolve("bin/asadmin").toString(), "start-domain", "--verbose", "--domaindir=" + base);
    }

    @Override
    Map<String, String> launchEnvironment() {
        return Map.of("JAVA_TOOL_OPTIONS", JVM_OPTIONS);
    }

    /** The connector is the last thing that it starts. */
    @Override
    boolean isReady() throws IOException {
        try (JMXConnector jmx = connectJmx()) {
            return jmx.getMBeanServerConnection().getMBeanCount() > 0;
        }
    }

    @Override
    List<String> toolOptions() {
        return List.of("--host=" + HOST, "--port=" + adminPort);
    }

    @Override
    Map<String, String> toolEnvironment() {
        return Map.of("PAYARA_HOME", home.toString(), "AS_EXTRA_JAVA_OPTS", QUICK_START);
    }

    private Command.Result asadmin(String... arguments) {
        List<String> command =
                new ArrayList<>(List.of(home.resolve("bin/asadmin").toString()));
        command.addAll(toolOptions());
        command.addAll(List.of(arguments));
        return Command.run(command, toolEnvironment());
    }
}
