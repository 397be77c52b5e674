package io.bucketpool.servers;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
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
    List<String> launchCommand() {
        return List.of(
                home.resolve("bin/standalone.sh").toString(),
                "-b=" + HOST,
                "-bmanagement=" + HOST,
                "-Djboss.http.port=" + ports.http(),
                "-Djboss.https.port=" + ports.other(),
                "-Djboss.management.http.port=" + ports.admin());
    }

    @Override
    Map<String, String> launchEnvironment() {
        return Map.of("JBOSS_HOME", home.toString(), "JBOSS_BASE_DIR", folder.toString(), "JAVA_OPTS", jvmOptions);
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
    Map<String, String> toolEnvironment() {
        return Map.of("JBOSS_HOME", home.toString(), "JAVA_OPTS", QUICK_START);
    }
}
