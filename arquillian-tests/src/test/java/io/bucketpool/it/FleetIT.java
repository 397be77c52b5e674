package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.it.stage.Login;
import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Folders;
import io.bucketpool.servers.Ports;
import io.bucketpool.servers.Server;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;

/** One install for two instances, and one console command for both. */
@Tag("exhaustive")
class FleetIT {
    private final Brand brand = Stage.get().server().brand;

    @Test
    void aWildFlyManagedDomain() throws Exception {
        assumeTrue(brand == Brand.WILDFLY);
        try (Site site = new Site("domain")) {
            Server controller = site.server;
            List<Ports> servers = List.of(brand.freePorts(), brand.freePorts());
            startDomain(site, servers);

            assertThat(controller.install(site.pool(Map.of())).output()).contains("give --profile");
            installXaOnceEachServerHasAName(site);
            controller
                    .administer("deploy " + site.shop("jdbc/shop") + " --server-groups=shop")
                    .requireSuccess();
            List<String> console = new ArrayList<>(List.of("--user=" + Login.USER));
            servers.forEach(
                    ports -> console.add("--url=service:jmx:remote+http://" + Server.HOST + ":" + ports.http()));
            tuneBoth(site, servers, console);

            controller
                    .install(site.pool(Map.of("bucketSize", "4")), "--profile=default")
                    .requireSuccess();
            controller
                    .administer("/server-group=shop:reload-servers(blocking=true)")
                    .requireSuccess();
            assertTheConfigurationWon(site, servers, console);

            controller
                    .administer("undeploy shop.war --all-relevant-server-groups")
                    .requireSuccess();
            controller.remove("shop", "--profile=default").requireSuccess();
            controller
                    .administer("/server-group=shop:reload-servers(blocking=true)")
                    .requireSuccess();
            eventually().until(() -> site.stage.postgres().sessions(site.database) == 0);
        }
    }

    @Test
    void aPayaraDeploymentGroup() throws Exception {
        assumeTrue(brand == Brand.PAYARA);
        try (Site site = new Site("grouped")) {
            Server administration = site.server;
            List<Ports> servers = List.of(brand.freePorts(), brand.freePorts());
            startGroup(site, servers);

            administration.install(site.pool(Map.of()), "--target=shop").requireSuccess();
            administration
                    .commandLine(
                            "deploy",
                            "--target=shop",
                            "--name=store",
                            "--contextroot=shop",
                            site.shop("jdbc/shop").toString())
                    .requireSuccess();
            List<String> console = servers.stream()
                    .map(ports ->
                            "--url=service:jmx:rmi:///jndi/rmi://" + Server.HOST + ":" + ports.other() + "/jmxrmi")
                    .toList();
            tuneBoth(site, servers, console);

            administration.commandLine("disable", "--target=shop", "store").requireSuccess();
            administration
                    .install(site.pool(Map.of("bucketSize", "4")), "--target=shop")
                    .requireSuccess();
            administration.commandLine("enable", "--target=shop", "store").requireSuccess();
            assertTheConfigurationWon(site, servers, console);

            administration.commandLine("undeploy", "--target=shop", "store").requireSuccess();
            administration.remove("shop").requireSuccess();
            eventually().until(() -> site.stage.postgres().sessions(site.database) == 0);
            assertThat(administration.commandLine("get", "*").output()).doesNotContain("jdbc/shop");
        }
    }

    private static void installXaOnceEachServerHasAName(Site site) {
        Server controller = site.server;
        List<Path> xa = site.pool(Map.of("xaDataSourceClass", PGXADataSource.class.getName()));
        String name = "/profile=default/subsystem=transactions:write-attribute(name=node-identifier, value=\"${%s}\")";
        String restart = "/server-group=shop:restart-servers(blocking=true)";
        assertThat(controller.install(xa, "--profile=default").output()).contains("XA is refused", "jboss.tx.node.id");
        controller.administer(name.formatted("file.separator"), restart).requireSuccess();
        assertThat(controller.install(xa, "--profile=default").output()).contains("XA is refused", "[/, /]");
        controller.administer(name.formatted("jboss.node.name")).requireSuccess();
        assertThat(controller.install(xa, "--profile=default").output()).contains("waiting for a restart");
        controller.administer(restart).requireSuccess();
        controller.install(xa, "--profile=default").requireSuccess();
    }

    private static void tuneBoth(Site site, List<Ports> servers, List<String> console) {
        servers.forEach(ports -> Site.awaitShop(ports.http(), "ours"));
        assertThat(run(site, console, "set", "shop", "bucketSize=3", "keepaliveMillis=1m", "--save")
                        .lines())
                .hasSize(2)
                .allMatch(line -> line.matches("service:jmx:.*: Applied .* Saved .*"));
        eventually().until(() -> site.stage.postgres().sessions(site.database) == 6);
    }

    private static void assertTheConfigurationWon(Site site, List<Ports> servers, List<String> console) {
        servers.forEach(ports -> Site.awaitShop(ports.http(), "ours"));
        assertThat(run(site, console, "status").split("== ", -1))
                .filteredOn(section -> !section.isEmpty())
                .hasSize(2)
                .allSatisfy(section -> assertThat(section)
                        .containsPattern("keepaliveMillis +60000 .* saved")
                        .doesNotContain("bucketSize"));
        eventually().until(() -> site.stage.postgres().sessions(site.database) == 8);
    }

    private static String run(Site site, List<String> console, String... command) {
        return site.stage
                .console(
                        Map.of("BUCKETPOOL_JMX_PASSWORD", Login.PASSWORD),
                        Stream.concat(console.stream(), Stream.of(command)).toList())
                .requireSuccess()
                .output();
    }

    /** The stock host's servers are in profiles that would look for a cluster, so they give way to two of our own. */
    private static void startDomain(Site site, List<Ports> servers) throws IOException {
        Server controller = site.server;
        Path configuration =
                Files.createDirectories(controller.folder.resolve("domain")).resolve("configuration");
        Folders.copy(controller.home.resolve("domain/configuration"), configuration);
        Path host = configuration.resolve("host.xml");
        Files.writeString(host, Files.readString(host).replaceFirst("(?s)<servers>.*</servers>", ""));
        controller
                .tool(
                        "add-user.sh",
                        "-a",
                        "-dc",
                        configuration.toString(),
                        "-sc",
                        configuration.toString(),
                        "-u",
                        Login.USER,
                        "-p",
                        Login.PASSWORD)
                .requireSuccess();
        site.programs.start(
                List.of(
                        "bash",
                        controller.home.resolve("bin/domain.sh").toString(),
                        "-b=" + Server.HOST,
                        "-bmanagement=" + Server.HOST,
                        "-Djboss.domain.base.dir=" + configuration.getParent(),
                        "-Djboss.management.http.port=" + controller.ports.admin()),
                Map.of(
                        "JBOSS_MODULEPATH",
                        controller.home.resolve("modules") + File.pathSeparator + controller.folder.resolve("modules"),
                        "JAVA_OPTS",
                        Server.QUICK_START + " -Djava.net.preferIPv4Stack=true"),
                Redirect.appendTo(controller.logFile().toFile()));
        eventually().atMost(Duration.ofMinutes(3)).until(() -> controller.log().contains("WFLYSRV0025"));
        List<String> commands = new ArrayList<>(List.of(
                "/server-group=shop:add(profile=default, socket-binding-group=standard-sockets)",
                "/server-group=shop/jvm=default:add(jvm-options=[\"-XX:TieredStopAtLevel=1\"])",
                "/profile=default/subsystem=jmx/remoting-connector=jmx:add(use-management-endpoint=false)"));
        servers.forEach(
                ports -> commands.add("/host=primary/server-config=s%d:add(group=shop, socket-binding-port-offset=%d)"
                        .formatted(ports.http(), ports.http() - 8080)));
        commands.add("/server-group=shop:start-servers(blocking=true)");
        controller.administer(commands.toArray(String[]::new)).requireSuccess();
    }

    private static void startGroup(Site site, List<Ports> servers) {
        Server administration = site.server;
        administration.start();
        String nodes = "--nodedir=" + administration.folder.resolve("nodes");
        administration
                .administer(
                        "create-deployment-group shop",
                        "create-node-config --nodehost=" + Server.HOST + " --installdir=" + administration.home + " "
                                + nodes + " here")
                .requireSuccess();
        for (Ports ports : servers) {
            String name = "i" + ports.http();
            administration
                    .commandLine(
                            "create-instance",
                            "--node=here",
                            "--deploymentgroup=shop",
                            "--systemproperties=HTTP_LISTENER_PORT=%d:ASADMIN_LISTENER_PORT=%d:JMX_SYSTEM_CONNECTOR_PORT=%d"
                                    .formatted(ports.http(), ports.admin(), ports.other()),
                            name)
                    .requireSuccess();
            site.programs.start(
                    List.of(
                            "bash",
                            administration.home.resolve("bin/asadmin").toString(),
                            "start-local-instance",
                            "--verbose",
                            "--sync=full",
                            "--node=here",
                            nodes,
                            name),
                    Map.of("AS_JAVA", System.getProperty("java.home"), "JAVA_TOOL_OPTIONS", Server.QUICK_START),
                    Redirect.appendTo(
                            administration.folder.resolve(name + ".log").toFile()));
        }
        eventually()
                .atMost(Duration.ofMinutes(3))
                .pollInterval(Duration.ofSeconds(5))
                .until(() -> administration
                                .commandLine("list-instances")
                                .output()
                                .lines()
                                .filter(line -> line.matches("i\\d+ +running.*"))
                                .count()
                        == 2);
    }
}
