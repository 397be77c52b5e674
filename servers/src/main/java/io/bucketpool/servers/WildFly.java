package io.bucketpool.servers;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/** A standalone WildFly. */
final class WildFly extends Server {

    WildFly(Setup setup) throws IOException {
        super(Brand.WILDFLY, "wildfly", setup);
        Files.createDirectory(folder.resolve("deployments"));
        Files.createDirectory(folder.resolve("modules"));
        Folders.copy(home.resolve("standalone/configuration"), folder.resolve("configuration"));
    }

    @Override
    public String jmxUrl() {
        return "service:jmx:remote+http://" + HOST + ":" + ports.admin();
    }

    @Override
    public List<Path> jmxJars() {
        return List.of(home.resolve("bin/client/jboss-client.jar"));
    }

    @Override
    public void deploy(Path archive) {
        administer("deploy --force \"" + archive + '"').requireSuccess();
    }

    @Override
    public void undeploy(Path archive) {
        administer("undeploy " + archive.getFileName()).requireSuccess();
    }

    /** Hibernate looks for the driver's classes under this module's name. */
    @Override
    public void addDriver(Path jar) throws IOException {
        Path module = Files.createDirectories(folder.resolve("modules/org/postgresql/jdbc/main"));
        Files.copy(jar, module.resolve("postgresql.jar"));
        Files.writeString(module.resolve("module.xml"), """
                <module xmlns="urn:jboss:module:1.9" name="org.postgresql.jdbc">
                  <resources><resource-root path="postgresql.jar"/></resources>
                  <dependencies><module name="java.se"/></dependencies>
                </module>
                """);
    }

    @Override
    public void reboot() {
        administer("reload").requireSuccess();
        awaitReady();
    }

    @Override
    public Result administer(String... commands) {
        return commandLine("--connect", "--file=" + writeScript(commands));
    }

    @Override
    Result rehearse() {
        return administer(":read-resource");
    }

    @Override
    List<String> launchCommand() {
        List<String> command = new ArrayList<>(List.of(
                home.resolve("bin/standalone.sh").toString(),
                "-b=" + HOST,
                "-bmanagement=" + HOST,
                "-Djboss.http.port=" + ports.http(),
                "-Djboss.https.port=" + ports.other(),
                "-Djboss.management.http.port=" + ports.admin()));
        command.addAll(startOptions);
        return command;
    }

    @Override
    Map<String, String> launchEnvironment() {
        return Map.of(
                "JBOSS_HOME",
                home.toString(),
                "JBOSS_BASE_DIR",
                folder.toString(),
                "JAVA_OPTS",
                jvmOptions,
                "JBOSS_MODULEPATH",
                home.resolve("modules") + File.pathSeparator + folder.resolve("modules"));
    }

    @Override
    boolean isReady(MBeanServerConnection mbeans) throws IOException, JMException {
        return !mbeans.getAttribute(new ObjectName("jboss.as:management-root=server"), "serverState")
                .equals("starting");
    }

    @Override
    String commandLineName() {
        return "jboss-cli.sh";
    }

    @Override
    List<String> address() {
        return List.of("--controller=" + HOST + ":" + ports.admin(), "--timeout=60000");
    }

    @Override
    Map<String, String> toolEnvironment(String toolOptions) {
        return Map.of("JBOSS_HOME", home.toString(), "JAVA_OPTS", toolOptions);
    }
}
