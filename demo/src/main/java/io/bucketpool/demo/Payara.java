package io.bucketpool.demo;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import javax.management.MBeanServerConnection;
import javax.xml.transform.Transformer;
import javax.xml.transform.TransformerException;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

/** A stock Payara, as the build unpacked it, but kept to this machine. */
final class Payara extends Server {
    private static final Path HOME = Path.of("demo/target/payara6").toAbsolutePath();
    private static final Path STOCK_DOMAIN = HOME.resolve("glassfish/domains/domain1");
    private static final Path ASADMIN = HOME.resolve("bin/asadmin");
    private static final Path INSTALL_SCRIPT = Path.of("rar/target/install-payara.sh");
    private static final String CONFIGURATION = "config/domain.xml";
    private static final int ADMIN = 4848;
    private static final int JMX = 8686;

    Payara(int httpPort, Path folder, Programs programs) {
        super(httpPort, folder, programs);
    }

    @Override
    List<Integer> ports() {
        return List.of(moved(HTTP), moved(ADMIN), moved(JMX));
    }

    @Override
    MBeanServerConnection start() throws IOException, InterruptedException {
        Path domain = folder.resolve("domain1");
        copyTree(STOCK_DOMAIN, domain);
        try {
            Transformer loopback = TransformerFactory.newInstance()
                    .newTransformer(new StreamSource(new File("demo/payara-loopback.xsl")));
            Map.of("http", moved(HTTP), "admin", moved(ADMIN), "jmx", moved(JMX))
                    .forEach(loopback::setParameter);
            loopback.transform(
                    new StreamSource(STOCK_DOMAIN.resolve(CONFIGURATION).toFile()),
                    new StreamResult(domain.resolve(CONFIGURATION).toFile()));
        } catch (TransformerException e) {
            throw new IOException("Payara's configuration could not be kept to loopback: " + e.getMessage(), e);
        }
        return awaitBoot(
                programs.start(script(ASADMIN, "start-domain", "--verbose", "--domaindir=" + folder, "domain1")));
    }

    /** The connector is the last thing that it starts. */
    @Override
    boolean isReady(MBeanServerConnection mbeans) {
        return true;
    }

    @Override
    void install(Path poolFile) throws IOException, InterruptedException {
        programs.run("Installing the pool", script(INSTALL_SCRIPT, poolFile.toString(), "--host=" + HOST, port()));
    }

    @Override
    void deploy(Path war) throws IOException, InterruptedException {
        programs.run("Deploying the application", script(ASADMIN, "--host=" + HOST, port(), "deploy", war.toString()));
    }

    @Override
    String jmxUrl() {
        return "service:jmx:rmi:///jndi/rmi://" + HOST + ":" + moved(JMX) + "/jmxrmi";
    }

    @Override
    Map<String, String> environment() {
        return Map.of("PAYARA_HOME", HOME.toString(), "AS_JAVA", System.getProperty("java.home"));
    }

    private String port() {
        return "--port=" + moved(ADMIN);
    }

    @Override
    public String toString() {
        return "Payara";
    }
}
