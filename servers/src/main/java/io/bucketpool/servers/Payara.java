package io.bucketpool.servers;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** A Payara domain, kept to this machine by {@code payara-loopback.xsl}. */
final class Payara extends Server {

    private static final String DOMAIN = "domain1";
    private static final String CONFIGURATION = "config/domain.xml";

    Payara(Setup setup) throws IOException {
        super(Brand.PAYARA, "payara6", setup);
        Path stock = home.resolve("glassfish/domains").resolve(DOMAIN);
        Folders.copy(stock, folder.resolve(DOMAIN));
        try (InputStream rules = Payara.class.getResourceAsStream("payara-loopback.xsl")) {
            Transformer loopback = TransformerFactory.newDefaultInstance().newTransformer(new StreamSource(rules));
            Map.of("http", ports.http(), "admin", ports.admin(), "jmx", ports.other())
                    .forEach(loopback::setParameter);
            loopback.transform(
                    new StreamSource(stock.resolve(CONFIGURATION).toFile()),
                    new StreamResult(
                            folder.resolve(DOMAIN).resolve(CONFIGURATION).toFile()));
        } catch (TransformerException e) {
            throw new IOException("Payara's configuration could not be kept to loopback: " + e.getMessage(), e);
        }
    }

    @Override
    public String jmxUrl() {
        return "service:jmx:rmi:///jndi/rmi://" + HOST + ":" + ports.other() + "/jmxrmi";
    }

    @Override
    public List<Path> jmxJars() {
        return List.of();
    }

    @Override
    public void deploy(Path archive) {
        commandLine("deploy", "--force=true", archive.toString()).requireSuccess();
    }

    @Override
    public void undeploy(Path archive) {
        String name = archive.getFileName().toString().replaceFirst("\\.\\w+$", "");
        commandLine("undeploy", "--cascade=true", name).requireSuccess();
    }

    @Override
    public void addDriver(Path jar) throws IOException {
        Files.copy(jar, folder.resolve(DOMAIN).resolve("lib/postgresql.jar"));
    }

    @Override
    public void reboot() {
        tool(commandLineName(), "stop-domain", "--domaindir=" + folder, DOMAIN).requireSuccess();
        awaitExit();
        start();
    }

    /** A script runs on past an error, and its exit code is only that of the last command. */
    @Override
    public Result administer(String... commands) {
        Result result = commandLine("multimode", "--encoding=UTF-8", "--file=" + writeScript(commands));
        return result.output().contains(" failed.") ? new Result(1, result.output()) : result;
    }

    @Override
    Result rehearse() {
        return commandLine("get", "servers.*");
    }

    @Override
    List<String> launchCommand() {
        List<String> command =
                new ArrayList<>(List.of(home.resolve("bin/asadmin").toString(), "start-domain", "--verbose"));
        command.addAll(startOptions);
        command.addAll(List.of("--domaindir=" + folder, DOMAIN));
        return command;
    }

    @Override
    Map<String, String> launchEnvironment() {
        Map<String, String> variables = new HashMap<>(toolEnvironment(""));
        if (!jvmOptions.isEmpty()) {
            variables.put("JAVA_TOOL_OPTIONS", jvmOptions);
        }
        return variables;
    }

    /** The connector is the last thing that it starts. */
    @Override
    boolean isReady(MBeanServerConnection mbeans) throws IOException {
        return mbeans.getMBeanCount() > 0;
    }

    @Override
    String commandLineName() {
        return "asadmin";
    }

    @Override
    List<String> address() {
        return List.of("--host=" + HOST, "--port=" + ports.admin());
    }

    @Override
    Map<String, String> toolEnvironment(String toolOptions) {
        return Map.of(
                "PAYARA_HOME", home.toString(),
                "AS_JAVA", System.getProperty("java.home"),
                "AS_EXTRA_JAVA_OPTS", toolOptions);
    }
}
