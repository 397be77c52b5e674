package io.bucketpool.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Ports;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Java25;
import io.bucketpool.testing.Prerequisite;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;

/** Installs that are made with no server running, and learn the URL and the password from the environment. */
@Tag("exhaustive")
class ImageIT {
    private final Brand brand = Stage.get().server().brand;

    @Test
    void wildFlyIsConfiguredOfflineWithTheSameBytesEachTime() throws Exception {
        assumeTrue(brand == Brand.WILDFLY);
        try (Site site = new Site("offline");
                Site twin = new Site("twin")) {
            assertThat(installOffline(site))
                    .contains("The pools start when the server does.")
                    .doesNotContain("running");
            installOffline(twin);
            installOffline(twin);
            Path configuration = Path.of("configuration/standalone.xml");
            assertThat(twin.server.folder.resolve(configuration))
                    .hasSameBinaryContentAs(site.server.folder.resolve(configuration));

            assertThat(site.server.folder.resolve(configuration))
                    .content()
                    .contains("node-identifier=\"${jboss.tx.node.id}\"");

            site.server.environment.putAll(site.environment());
            site.server.environment.put("JBOSS_TX_NODE_ID", "offline-1");
            site.server.start();
            site.server.deploy(site.shop("jdbc/shop"));
            assertThat(Site.buy(site.server.ports.http())).isEqualTo("ours");
        }
    }

    @Test
    void wildFlyIsProvisionedByItsMavenPlugin() throws Exception {
        assumeTrue(brand == Brand.WILDFLY);
        try (Site site = new Site("provisioned")) {
            Path project = site.server.folder;
            Files.copy(Path.of(getClass().getResource("/provisioned-pom.xml").toURI()), project.resolve("pom.xml"));
            String script = site.programs
                    .run(
                            List.of(
                                    Path.of(System.getProperty("java.home"), "bin", "java")
                                            .toString(),
                                    "-jar",
                                    site.stage
                                            .release()
                                            .resolve("bucketpool-install.jar")
                                            .toString(),
                                    "script",
                                    "wildfly",
                                    site.pool(Site.FROM_ENVIRONMENT.get(brand))
                                            .get(0)
                                            .toString()),
                            Map.of())
                    .requireSuccess()
                    .output();
            Files.writeString(project.resolve("bucketpool.cli"), script);
            String jstl = "jakarta.servlet.jsp.jstl-3.0.1-jbossorg-1.jar";
            Files.copy(
                    site.server.home.resolve("modules/system/layers/base/jakarta/servlet/jstl/api/main/" + jstl),
                    Files.createDirectories(project.resolve(
                                    "repository/org/glassfish/web/jakarta.servlet.jsp.jstl/3.0.1-jbossorg-1"))
                            .resolve(jstl));
            Files.move(
                    project.resolve("modules"),
                    Files.createDirectory(project.resolve("extra")).resolve("modules"));
            Files.move(
                    site.shop("jdbc/shop"),
                    Files.createDirectory(project.resolve("target")).resolve("shop.war"));

            site.programs
                    .run(
                            List.of(
                                    maven(),
                                    "-B",
                                    "-T1",
                                    "-f",
                                    project.resolve("pom.xml").toString(),
                                    "wildfly:package"),
                            Map.of())
                    .requireSuccess();

            Ports ports = site.server.ports;
            start(
                    site,
                    "bash",
                    project.resolve("target/server/bin/standalone.sh").toString(),
                    "-b=" + Server.HOST,
                    "-bmanagement=" + Server.HOST,
                    "-Djboss.http.port=" + ports.http(),
                    "-Djboss.management.http.port=" + ports.admin());
            Site.awaitShop(ports.http(), "ours");
        }
    }

    @Test
    void payaraServerRunsTheBootCommandsAtEveryStart() throws Exception {
        assumeTrue(brand == Brand.PAYARA);
        try (Site site = new Site("booted")) {
            Path commands = bootCommands(site);
            Files.writeString(commands, "deploy " + site.shop("jdbc/shop") + "\n", StandardOpenOption.APPEND);
            site.server.environment.putAll(site.environment());
            site.server.startOptions.add("--postbootcommandfile=" + commands);

            for (int boot = 0; boot < 2; boot++) {
                site.server.start();
                Site.awaitShop(site.server.ports.http(), "ours");
                site.server.kill();
            }

            assertThat(Files.readString(site.server.folder.resolve("domain1/config/domain.xml")) + site.server.log())
                    .contains("${ENV=SHOP_PASSWORD}")
                    .doesNotContain(site.stage.postgres().password());
        }
    }

    @Test
    void payaraMicro7RunsTheBootCommandsAndKeepsSavedSettings() throws Exception {
        assumeTrue(brand == Brand.PAYARA);
        try (Site site = new Site("micro")) {
            Path commands = bootCommands(site);
            Path loopback = Files.writeString(site.server.folder.resolve("loopback.asadmin"), """
                    set configs.config.server-config.network-config.network-listeners.network-listener.http-listener.address=127.0.0.1
                    set configs.config.server-config.phone-home-runtime-configuration.enabled=false
                    set resources.jdbc-connection-pool.H2Pool.property.URL=jdbc:h2:mem:default
                    """);
            String[] micro = {
                Java25.program().toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + site.server.folder,
                "-jar",
                fetchPayaraMicro(site).toString(),
                "--nohazelcast",
                "--disablephonehome",
                "--port",
                String.valueOf(site.server.ports.http()),
                "--prebootcommandfile",
                loopback.toString(),
                "--addlibs",
                Site.DRIVER.toString(),
                "--postbootcommandfile",
                commands.toString(),
                "--deploy",
                site.shop("jdbc/shop").toString()
            };

            Process first = start(site, micro);
            Site.awaitShop(site.server.ports.http(), "ours");
            console(site, first, "set", "shop", "bucketSize=3", "--save");
            first.destroyForcibly().waitFor();
            Process second = start(site, micro);
            Site.awaitShop(site.server.ports.http(), "ours");

            assertThat(console(site, second, "status")).containsPattern("bucketSize +3 +2 +3 +saved");
            assertThat(site.server.log()).doesNotContain(site.stage.postgres().password());
        }
    }

    private String installOffline(Site site) {
        Map<String, String> settings = new HashMap<>(Site.FROM_ENVIRONMENT.get(brand));
        settings.put("xaDataSourceClass", PGXADataSource.class.getName());
        return site.server
                .install(site.pool(settings), "--offline", "-Djboss.server.base.dir=" + site.server.folder)
                .requireSuccess()
                .output();
    }

    private Path bootCommands(Site site) {
        Path commands = site.server.folder.resolve("post-boot.asadmin");
        Map<String, String> settings = new HashMap<>(Site.FROM_ENVIRONMENT.get(brand));
        settings.put(
                "tuningFile",
                site.server.folder.resolve("volume/shop.properties").toString());
        site.server.install(site.pool(settings), "--boot-commands=" + commands).requireSuccess();
        return commands;
    }

    private static Process start(Site site, String... command) {
        return site.programs.start(
                List.of(command),
                site.environment(),
                Redirect.appendTo(site.server.logFile().toFile()));
    }

    private static String console(Site site, Process server, String... command) {
        List<String> arguments = new ArrayList<>(List.of("--pid=" + server.pid()));
        arguments.addAll(List.of(command));
        return site.stage.console(Map.of(), arguments).requireSuccess().output();
    }

    private static String maven() {
        return Prerequisite.onThePath("mvn", "Maven is not on the path").toString();
    }

    /** Only this test needs it, so the build does not download it. */
    private static Path fetchPayaraMicro(Site site) {
        site.programs
                .run(
                        List.of(
                                maven(),
                                "-B",
                                "-f",
                                Path.of("pom.xml").toAbsolutePath().toString(),
                                "dependency:copy",
                                "-Dartifact=fish.payara.extras:payara-micro:7.2026.11",
                                "-Dmdep.stripVersion",
                                "-DoutputDirectory=" + site.server.folder),
                        Map.of())
                .requireSuccess();
        return site.server.folder.resolve("payara-micro.jar");
    }
}
