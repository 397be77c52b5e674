package io.bucketpool.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.bucketpool.BucketPool;
import io.bucketpool.PoolSnapshot;
import io.prometheus.jmx.JavaAgent;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The built jar, and the manual's Prometheus configuration, against another JVM. */
@Timeout(120)
class JarIT {
    private static final String JAR = "target/bucketpool-console.jar";
    private static final String LOOPBACK = "127.0.0.1";

    private static Process host;
    private static int metricsPort;
    private static int rmiPort;
    private static Path keys;

    @BeforeAll
    static void startHost(@TempDir Path folder) throws Exception {
        try (ServerSocket metrics = freePort();
                ServerSocket rmi = freePort()) {
            metricsPort = metrics.getLocalPort();
            rmiPort = rmi.getLocalPort();
        }
        keys = folder.resolve("keys.p12");
        String generate = "-genkeypair -keyalg EC -dname CN=localhost -ext san=ip:127.0.0.1 -storepass changeit";
        List<String> keytool = new ArrayList<>(List.of(generate.split(" ")));
        keytool.addAll(List.of("-keystore", keys.toString()));
        assertThat(start("keytool", keytool).waitFor()).isZero();
        Path agent = Path.of(JavaAgent.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        host = start(
                "java",
                List.of(
                        "-javaagent:" + agent + "=" + LOOPBACK + ":" + metricsPort + ":../docs/prometheus.yaml",
                        "-Djava.rmi.server.hostname=" + LOOPBACK,
                        "-Dcom.sun.management.jmxremote.host=" + LOOPBACK,
                        "-Dcom.sun.management.jmxremote.port=" + rmiPort,
                        "-Dcom.sun.management.jmxremote.authenticate=false",
                        "-Dcom.sun.management.jmxremote.registry.ssl=true",
                        "-Djavax.net.ssl.keyStore=" + keys,
                        "-Djavax.net.ssl.keyStorePassword=changeit",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Host.class.getName()));
        assertThat(host.inputReader().lines().anyMatch("ready"::equals)).isTrue();
    }

    @AfterAll
    static void stopHost() {
        host.destroy();
    }

    @Test
    void itAttachesByProcessIdAndPrintsNamesWhole() throws Exception {
        assertThat(run(0, "-jar", JAR, "--pid=" + host.pid(), "--timeout=60", "status"))
                .contains("orders: Lending.", "3 in use", Host.ODD + ": Lending.");
    }

    @Test
    void itUsesTlsThroughTheUsualTrustStoreProperties() throws Exception {
        String url = "--url=service:jmx:rmi:///jndi/rmi://" + LOOPBACK + ":" + rmiPort + "/jmxrmi";

        assertThat(run(3, "-jar", JAR, url, "--tls", "--timeout=60", "status"))
                .hasLineCount(1)
                .contains("certification path");
        assertThat(run(
                        0,
                        "-Djavax.net.ssl.trustStore=" + keys,
                        "-Djavax.net.ssl.trustStorePassword=changeit",
                        "-jar",
                        JAR,
                        url,
                        "--tls",
                        "--timeout=60",
                        "status"))
                .contains("orders: Lending.");
    }

    @Test
    void itCarriesItsLibrariesLicences() throws Exception {
        try (JarFile jar = new JarFile(JAR)) {
            String listed = new String(
                    jar.getInputStream(jar.getEntry("META-INF/THIRD-PARTY.txt")).readAllBytes(), UTF_8);
            List<String> names = jar.stream().map(entry -> entry.getName()).toList();

            assertThat(names).contains("META-INF/LICENSE", "META-INF/NOTICE");
            assertThat(names)
                    .filteredOn(name -> name.endsWith("/pom.xml") && !name.contains("io.bucketpool"))
                    .map(name -> name.split("/")[2].replaceFirst("(jackson).*", "$1"))
                    .isNotEmpty()
                    .allMatch(listed::contains);
        }
    }

    @Test
    void itCarriesEachClassOfOursThatItNeedsAndNoEngine() throws Exception {
        try (JarFile jar = new JarFile(JAR)) {
            JavaClasses ours =
                    new ClassFileImporter(List.of(place -> place.contains("!/io/bucketpool/"))).importJar(jar);

            assertThat(ours)
                    .flatExtracting(JavaClass::getDirectDependenciesFromSelf)
                    .extracting(dependency ->
                            dependency.getTargetClass().getBaseComponentType().getName())
                    .filteredOn(name -> name.startsWith("io.bucketpool."))
                    .contains(PoolSnapshot.class.getName())
                    .doesNotContain(BucketPool.class.getName())
                    .allMatch(ours::contain);
        }
    }

    @Test
    void theManualsPrometheusConfigurationExportsEachPool() throws Exception {
        try (InputStream page = URI.create("http://" + LOOPBACK + ":" + metricsPort + "/metrics")
                .toURL()
                .openStream()) {
            List<String> lines = new String(page.readAllBytes(), UTF_8).lines().toList();

            assertThat(lines)
                    .contains(
                            "jmx_scrape_error 0.0",
                            "bucketpool_in_use{pool=\"orders\"} 3.0",
                            "bucketpool_effective_max_pool_size{pool=\"orders\"} 8.0",
                            "bucketpool_suspended{pool=\"orders\"} 0.0",
                            "# TYPE bucketpool_borrows_total counter",
                            "bucketpool_borrows_total{pool=\"orders\"} 3.0",
                            "bucketpool_closed_total{pool=\"orders\",reason=\"expired\"} 0.0",
                            "bucketpool_wait_seconds{percentile=\"p99\",pool=\"a,b=\\\\\\\"ж\\\\\\\" \\\\*\"} 0.0");
            String manual = Files.readString(Path.of("../docs/reference/metrics.md"));
            assertThat(lines)
                    .filteredOn(line -> line.startsWith("# TYPE bucketpool_"))
                    .allMatch(line -> manual.contains(line.split(" ")[2].replace("bucketpool_", "`") + "`"));
        }
    }

    private static String run(int exitCode, String... arguments) throws Exception {
        Process process = start("java", List.of(arguments));
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isEqualTo(exitCode);
        return output;
    }

    private static Process start(String tool, List<String> arguments) throws IOException {
        List<String> command = new ArrayList<>(arguments);
        command.add(0, Path.of(System.getProperty("java.home"), "bin", tool).toString());
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }

    private static ServerSocket freePort() throws IOException {
        return new ServerSocket(0, 1, InetAddress.getByName(LOOPBACK));
    }
}
