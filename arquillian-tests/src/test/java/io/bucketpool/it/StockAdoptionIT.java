package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.it.stage.Site;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Result;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A stock server whose default datasource is an ordinary one for PostgreSQL, with the password in the server's store. */
class StockAdoptionIT {
    private static Site site;
    private static Server server;
    private static Postgres postgres;

    @BeforeAll
    static void setUp() throws Exception {
        site = new Site("adopted");
        server = site.server;
        postgres = site.stage.postgres();
        postgres.createDatabase("ledger");
        server.start();
        if (server.brand == Brand.WILDFLY) {
            setUpWildFly();
        } else {
            setUpPayara();
        }
        server.deploy(site.shop(null));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    @Tag("deep")
    void itIsAdoptedTunedUnderLoadKilledAndPutBack() throws Exception {
        String before = configuration();
        assertThat(Site.buy(server.ports.http())).isEqualTo("own");
        assertThat(server.adopt("Shop", "--dry-run").requireSuccess().output())
                .contains(
                        "url=" + postgres.url("adopted"),
                        "connectionLimit=20",
                        "borrowTimeoutMillis=7000",
                        "connectSql=SET lock_timeout TO 5000",
                        "queryTimeoutMillis=30s",
                        "validationSql=SELECT COUNT(*) FROM pg_am",
                        "preparedStatementCacheQueries=300")
                .containsAnyOf("credentialReference=keys/shop", "password=${ALIAS=shop}")
                .doesNotContain("no equal");
        assertThat(configuration()).isEqualTo(before);

        server.adopt("Shop").requireSuccess();
        assertThat(Site.buy(server.ports.http())).isEqualTo("ours");
        assertThat(configuration() + server.log()).doesNotContain(postgres.password());
        assertThat(server.adopt("Shop").output()).contains("is adopted already");
        tuneUnderLoad();
        server.kill();
        server.start();
        Site.awaitShop(server.ports.http(), "ours");
        assertThat(console("status", "Shop"))
                .containsPattern("bucketSize +4 +8 +4 +saved")
                .containsPattern("borrowTimeoutMillis +45000 +7000");
        console("forget", "Shop");

        server.adopt("Shop", "--undo").requireSuccess();
        assertThat(Site.buy(server.ports.http())).isEqualTo("own");
        assertThat(configuration()).isEqualTo(before);
        assertThat(server.adopt("Shop", "--undo").requireSuccess().output()).contains("nothing to undo");
    }

    @Test
    @Tag("exhaustive")
    void anApplicationThatWillNotStartWithThePoolGetsTheOriginalBack() throws Exception {
        Path picky = site.picky();
        server.deploy(picky);
        String before = configuration();

        Result result = server.adopt("Shop");

        assertThat(result.exitCode()).as(result.output()).isOne();
        assertThat(result.output()).contains("picky", "is in place");
        assertThat(Site.buy(server.ports.http())).isEqualTo("own");
        assertThat(configuration()).isEqualTo(before);
        server.undeploy(picky);
    }

    @Test
    @Tag("deep")
    void aPoolThatCannotConnectReplacesNothing() {
        String before = configuration();

        Result result = server.adopt("Wrong");

        assertThat(result.exitCode()).as(result.output()).isOne();
        assertThat(result.output()).contains("password authentication failed").doesNotContain("mistaken-MARKER");
        assertThat(configuration()).isEqualTo(before);
    }

    @Test
    @Tag("deep")
    void aBranchInDoubtStopsTheChangeInBothDirections() throws Exception {
        assertRefusedWhileInDoubt("Ledger");
        Result adopted = server.adopt("Ledger").requireSuccess();
        if (server.brand == Brand.WILDFLY) {
            assertThat(adopted.output()).contains("[batch-jberet, elytron]", "maxPoolSize=18");
            assertThat(server.administer("/subsystem=elytron/security-domain=staff:read-identity(name=anyone)")
                            .output())
                    .contains("\"success\"");
        }
        assertRefusedWhileInDoubt("Ledger", "--undo");
        server.adopt("Ledger", "--undo").requireSuccess();
    }

    @ParameterizedTest
    @CsvSource({"Pair, down", "XaPair, standby"})
    @Tag("exhaustive")
    void failoverUrlsBecomeNodes(String name, String otherState) {
        assumeTrue(server.brand == Brand.WILDFLY, "Payara has no list of URLs");

        assertThat(server.adopt(name).requireSuccess().output())
                .contains("url=jdbc:postgresql://{node}", "nodeRole=primary");

        eventually()
                .untilAsserted(() -> assertThat(console("nodes", name)).contains("1 of 2 nodes serving", otherState));
        server.adopt(name, "--undo").requireSuccess();
    }

    private static int closedPort() {
        return server.brand.freePorts().http();
    }

    private static void assertRefusedWhileInDoubt(String... arguments) throws Exception {
        String before = configuration();
        try (Connection connection = postgres.connect("ledger");
                Statement statement = connection.createStatement()) {
            // The name is an Xid as the driver writes one.
            statement.execute("BEGIN; PREPARE TRANSACTION '7_AQ==_Ag=='");
            Result refused = server.adopt(arguments);
            statement.execute("ROLLBACK PREPARED '7_AQ==_Ag=='");
            assertThat(refused.exitCode()).as(refused.output()).isOne();
            assertThat(refused.output()).contains("branches in doubt in the database: 1");
        }
        assertThat(configuration()).isEqualTo(before);
    }

    private static void tuneUnderLoad() throws Exception {
        AtomicBoolean running = new AtomicBoolean(true);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<Integer>> buyers = new ArrayList<>();
        for (int i = 0; i < 28; i++) {
            buyers.add(threads.submit(() -> {
                int most = 0;
                while (running.get()) {
                    Site.buy(server.ports.http());
                    most = Math.max(most, postgres.sessions("adopted"));
                }
                return most;
            }));
        }
        try {
            assertThat(console("set", "Shop", "bucketSize=4", "borrowTimeoutMillis=45s", "--save"))
                    .contains("Saved");
        } finally {
            running.set(false);
            threads.shutdown();
        }
        for (Future<Integer> buyer : buyers) {
            assertThat(buyer.get()).as("the most sessions").isLessThanOrEqualTo(20);
        }
        assertThat(buyers.get(0).get()).isPositive();
    }

    private static String console(String... command) {
        List<String> arguments = new ArrayList<>(List.of("--url=" + server.jmxUrl()));
        arguments.addAll(List.of(command));
        return site.stage.console(Map.of(), arguments).requireSuccess().output();
    }

    /** The datasources and whatever could take their place. */
    private static String configuration() {
        if (server.brand == Brand.PAYARA) {
            return server.commandLine("get", "*")
                    .requireSuccess()
                    .output()
                    .lines()
                    .filter(line -> line.matches("resources\\..*|servers\\..*(resource-ref|ref\\.(shop|picky)).*"))
                    .sorted()
                    .collect(Collectors.joining("\n"));
        }
        return server.administer(
                        "/subsystem=datasources:read-resource(recursive=true, include-defaults=false)",
                        "/subsystem=resource-adapters:read-resource(recursive=true)",
                        ":read-children-names(child-type=system-property)")
                .requireSuccess()
                .output()
                .replaceAll("(?s),\\s*\"response-headers\" => \\{[^}]*}", "");
    }

    private static void setUpWildFly() {
        String common = " --driver-name=postgresql --user-name=" + postgres.user();
        String stored = common + " --credential-reference={store=keys, alias=shop}";
        String url = " --connection-url=" + postgres.url("adopted");
        server.administer(
                        "/subsystem=elytron/credential-store=keys:add(path=keys.store, relative-to=jboss.server.config.dir, create=true, credential-reference={clear-text=opener})",
                        "/subsystem=elytron/credential-store=keys:add-alias(alias=shop, secret-value=\""
                                + postgres.password() + "\")",
                        "/subsystem=datasources/jdbc-driver=postgresql:add(driver-name=postgresql, driver-module-name=org.postgresql.jdbc, driver-xa-datasource-class-name=org.postgresql.xa.PGXADataSource)",
                        "data-source add --name=Shop --jndi-name=java:/jdbc/shop --blocking-timeout-wait-millis=7000 --prepared-statements-cache-size=300 --query-timeout=30 --check-valid-connection-sql=\"SELECT COUNT(*) FROM pg_am\" --new-connection-sql=\"SET lock_timeout TO 5000\""
                                + stored + url,
                        "data-source add --name=Wrong --jndi-name=java:/jdbc/wrong --password=mistaken-MARKER" + common
                                + url,
                        "xa-data-source add --name=Ledger --jndi-name=java:/jdbc/ledger --no-recovery=true" + stored
                                + " --xa-datasource-properties={ServerName=127.0.0.1, DatabaseName=ledger, PortNumber="
                                + postgres.port() + "}",
                        "data-source add --name=Pair --jndi-name=java:/jdbc/pair --url-delimiter=, --connection-url=\""
                                + postgres.url(closedPort(), "adopted") + "," + postgres.url("adopted") + "\"" + stored,
                        "xa-data-source add --name=XaPair --jndi-name=java:/jdbc/xapair --no-recovery=true --url-delimiter=, --url-property=URL"
                                + stored + " --xa-datasource-properties={URL=\"" + postgres.url("ledger") + ","
                                + postgres.url("adopted") + "\"}",
                        "/subsystem=batch-jberet/jdbc-job-repository=jobs:add(data-source=Ledger)",
                        "/subsystem=elytron/jdbc-realm=staff:add(principal-query=[{data-source=Ledger, sql=\"SELECT ?\"}])",
                        "/subsystem=elytron/security-domain=staff:add(default-realm=staff, permission-mapper=default-permission-mapper, realms=[{realm=staff}])",
                        "/subsystem=ee/service=default-bindings:write-attribute(name=datasource, value=java:/jdbc/shop)")
                .requireSuccess();
        server.reboot();
    }

    private static void setUpPayara() throws IOException {
        Path file =
                Files.writeString(server.folder.resolve("alias.txt"), "AS_ADMIN_ALIASPASSWORD=" + postgres.password());
        server.commandLine("--passwordfile=" + file, "create-password-alias", "shop")
                .requireSuccess();
        String create =
                "create-jdbc-connection-pool --maxpoolsize 20 --steadypoolsize 0 --property 'ServerName=127.0.0.1:PortNumber="
                        + postgres.port() + ":User=" + postgres.user() + ":sslMode=disable:Password=";
        String plain = " --restype javax.sql.DataSource --datasourceclassname org.postgresql.ds.PGSimpleDataSource ";
        server.administer(
                        create
                                + "${ALIAS=shop}:DatabaseName=adopted' --maxwait 7000 --statementcachesize 300 --statementtimeout 30 --isconnectvalidatereq true --validationtable pg_am --initsql 'SET lock_timeout TO 5000'"
                                + plain + "Shop",
                        create + "mistaken-MARKER:DatabaseName=adopted'" + plain + "Wrong",
                        create
                                + "${ALIAS=shop}:DatabaseName=ledger' --restype javax.sql.XADataSource --datasourceclassname org.postgresql.xa.PGXADataSource Ledger",
                        "create-jdbc-resource --connectionpoolid Shop --description 'The shop' --property team.name=sales jdbc/shop",
                        "create-jdbc-resource --connectionpoolid Wrong jdbc/wrong",
                        "create-jdbc-resource --connectionpoolid Ledger jdbc/ledger",
                        "set resources.jdbc-resource.jdbc/__default.pool-name=Shop")
                .requireSuccess();
        server.reboot();
    }
}
