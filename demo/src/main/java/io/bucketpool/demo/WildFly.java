package io.bucketpool.demo;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/** A stock WildFly, as the build unpacked it. */
final class WildFly extends Server {
    private static final Path HOME = Path.of("demo/target/wildfly").toAbsolutePath();
    private static final Path CLIENT_JAR = HOME.resolve("bin/client/jboss-client.jar");
    private static final Path INSTALL_SCRIPT = Path.of("rar/target/install-wildfly.sh");
    private static final int HTTPS = 8443;
    private static final int MANAGEMENT = 9990;

    WildFly(int httpPort, Path folder, Programs programs) {
        super(httpPort, folder, programs);
    }

    @Override
    List<Integer> ports() {
        return List.of(moved(HTTP), moved(HTTPS), moved(MANAGEMENT));
    }

    @Override
    MBeanServerConnection start() throws IOException, InterruptedException {
        Files.createDirectory(folder.resolve("deployments"));
        copyTree(HOME.resolve("standalone/configuration"), folder.resolve("configuration"));
        // WildFly's JMX protocol is in its client jar, which looks itself up through the context class loader.
        Thread.currentThread()
                .setContextClassLoader(
                        new URLClassLoader(new URL[] {CLIENT_JAR.toUri().toURL()}));
        Logger.getLogger("").setLevel(Level.OFF);
        return awaitBoot(programs.start(script(
                HOME.resolve("bin/standalone.sh"),
                "-b=" + HOST,
                "-bmanagement=" + HOST,
                "-Djboss.socket.binding.port-offset=" + moved(0))));
    }

    @Override
    boolean isReady(MBeanServerConnection mbeans) throws IOException, JMException {
        return mbeans.getAttribute(new ObjectName("jboss.as:management-root=server"), "serverState")
                .equals("running");
    }

    @Override
    void install(Path poolFile) throws IOException, InterruptedException {
        programs.run("Installing the pool", script(INSTALL_SCRIPT, poolFile.toString(), controller()));
    }

    @Override
    void deploy(Path war) throws IOException, InterruptedException {
        programs.run(
                "Deploying the application",
                script(HOME.resolve("bin/jboss-cli.sh"), "--connect", controller(), "--command=deploy " + war));
    }

    @Override
    String jmxUrl() {
        return "service:jmx:remote+http://" + HOST + ":" + moved(MANAGEMENT);
    }

    @Override
    Map<String, String> environment() {
        return Map.of("JBOSS_HOME", HOME.toString(), "JBOSS_BASE_DIR", folder.toString());
    }

    private String controller() {
        return "--controller=" + HOST + ":" + moved(MANAGEMENT);
    }

    @Override
    public String toString() {
        return "WildFly";
    }
}
