package io.bucketpool.demo;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** A stock WildFly, as the build unpacked it. All that a run changes stays in that run's own folder. */
final class WildFly implements Server {
    private static final Path HOME = Path.of("demo/target/wildfly").toAbsolutePath();
    private static final Path CLIENT_JAR = HOME.resolve("bin/client/jboss-client.jar");
    private static final Path INSTALL_SCRIPT = Path.of("rar/target/install-wildfly.sh");
    private static final Duration BOOT_TIMEOUT = Duration.ofMinutes(3);
    private static final int HTTP = 8080;
    private static final int HTTPS = 8443;
    private static final int MANAGEMENT = 9990;

    private final int offset;
    private final Path folder;
    private final Programs programs;

    WildFly(int httpPort, Path folder, Programs programs) {
        this.offset = httpPort - HTTP;
        this.folder = folder.toAbsolutePath();
        this.programs = programs;
    }

    @Override
    public List<Integer> ports() {
        return List.of(HTTP + offset, HTTPS + offset, MANAGEMENT + offset);
    }

    @Override
    public MBeanServerConnection start() throws IOException, InterruptedException {
        Files.createDirectory(folder.resolve("deployments"));
        Path configuration = Files.createDirectory(folder.resolve("configuration"));
        try (Stream<Path> files = Files.list(HOME.resolve("standalone/configuration"))) {
            for (Path file : files.toList()) {
                Files.copy(file, configuration.resolve(file.getFileName()));
            }
        }
        ProcessBuilder standalone = script(
                HOME.resolve("bin/standalone.sh"),
                "-b=" + HOST,
                "-bmanagement=" + HOST,
                "-Djboss.socket.binding.port-offset=" + offset);
        standalone.environment().put("JBOSS_BASE_DIR", folder.toString());
        return awaitBoot(programs.start(standalone));
    }

    private MBeanServerConnection awaitBoot(Process server) throws IOException, InterruptedException {
        // WildFly's JMX protocol is in its client jar, which looks itself up through the context class loader.
        Thread.currentThread()
                .setContextClassLoader(
                        new URLClassLoader(new URL[] {CLIENT_JAR.toUri().toURL()}));
        Logger.getLogger("").setLevel(Level.OFF);
        long start = System.nanoTime();
        while (server.isAlive() && System.nanoTime() - start < BOOT_TIMEOUT.toNanos()) {
            Thread.sleep(500);
            if (isRunning()) {
                return connect().getMBeanServerConnection();
            }
        }
        throw programs.failure("WildFly did not start");
    }

    private boolean isRunning() {
        try (JMXConnector connector = connect()) {
            return connector
                    .getMBeanServerConnection()
                    .getAttribute(new ObjectName("jboss.as:management-root=server"), "serverState")
                    .equals("running");
        } catch (IOException | JMException notYet) {
            return false;
        }
    }

    @SuppressWarnings("BanJNDI") // The URL is our own, and remote+http makes no lookup.
    private JMXConnector connect() throws IOException {
        return JMXConnectorFactory.connect(new JMXServiceURL(jmxUrl()));
    }

    @Override
    public void install(Path poolFile) throws IOException, InterruptedException {
        programs.run("Installing the pool", script(INSTALL_SCRIPT, poolFile.toString(), controller()));
    }

    @Override
    public void deploy(Path war) throws IOException, InterruptedException {
        programs.run(
                "Deploying the application",
                script(HOME.resolve("bin/jboss-cli.sh"), "--connect", controller(), "--command=deploy " + war));
    }

    @Override
    public List<String> jconsoleArguments() {
        // JConsole would open a window for the version banners that the client logs.
        return List.of("-J-Djava.class.path=" + CLIENT_JAR, "-J-Djava.util.logging.config.file=/dev/null", jmxUrl());
    }

    private String jmxUrl() {
        return "service:jmx:remote+http://" + HOST + ":" + (MANAGEMENT + offset);
    }

    private String controller() {
        return "--controller=" + HOST + ":" + (MANAGEMENT + offset);
    }

    /**
     * The user's environment may describe a WildFly of their own, which must not be touched. On Ctrl-C,
     * bash waits for the program that it is running, where some other shells leave it behind.
     */
    private static ProcessBuilder script(Path script, String... arguments) {
        ProcessBuilder program =
                new ProcessBuilder(Stream.concat(Stream.of("bash", script.toString()), Stream.of(arguments))
                        .toList());
        Map<String, String> environment = program.environment();
        environment.keySet().removeIf(name -> name.startsWith("JBOSS_") || name.endsWith("JAVA_OPTS"));
        environment.put("JBOSS_HOME", HOME.toString());
        return program;
    }

    @Override
    public String toString() {
        return "WildFly";
    }
}
