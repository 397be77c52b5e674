package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.mill.Grain;
import io.bucketpool.it.mill.Mill;
import io.bucketpool.it.mill.Sacks;
import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Result;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Postgres;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.management.remote.JMXConnector;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.postgresql.xa.PGXADataSource;

/** What adoption and installing must not lose or give away, on one stock server. */
@Tag("exhaustive")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class SafeAdoptionIT {
    private static final String PASSWORD = "first-MARKER";
    private static final String REPOSITORY = "/subsystem=batch-jberet/jdbc-job-repository=jobs";
    private static final String JOB = """
            <job id="grind" xmlns="https://jakarta.ee/xml/ns/jakartaee" version="2.0">
              <step id="all"><chunk item-count="10"><reader ref="%s"/><writer ref="%s"/></chunk></step>
            </job>
            """.formatted(Grain.class.getName(), Sacks.class.getName());

    private static Site site;
    private static Server server;
    private static Postgres postgres;

    @BeforeAll
    static void setUp() throws Exception {
        site = new Site("safe");
        server = site.server;
        postgres = site.stage.postgres();
        sql("CREATE TABLE sack (grain int); CREATE USER miller IN ROLE pg_read_all_data PASSWORD '" + PASSWORD + "'");
        server.environment.put("MILL_PASSWORD", PASSWORD);
        server.start();
        if (isWildFly()) {
            setUpWildFly();
        } else {
            setUpPayara();
        }
        server.reboot();
        server.deploy(mill("mill.war", ""));
    }

    @AfterAll
    static void stop() {
        site.close();
    }

    @Test
    @Order(1)
    void anXaPoolLeavesNoWildFlyWithTheStockName() throws Exception {
        assumeTrue(isWildFly());
        List<Path> xa = site.pool(Map.of("xaDataSourceClass", PGXADataSource.class.getName()));
        assertRefused(server.install(xa), "node-identifier", "--restart");
        // The name is an Xid as the driver writes one.
        sql("BEGIN; PREPARE TRANSACTION '7_AQ==_Aw=='");
        Result inDoubt = server.install(xa, "--restart");
        sql("ROLLBACK PREPARED '7_AQ==_Aw=='");
        assertRefused(inDoubt, "branches in doubt");
        assertThat(nodeIdentifier(server)).isEqualTo("1");

        assertThat(server.install(xa, "--restart").requireSuccess().output()).contains("Installed and running");

        assertThat(nodeIdentifier(server)).hasSize(20).isNotEqualTo(nodeIdentifier(site.stage.server()));
    }

    @Test
    @Order(7)
    void anXaPoolIsNotRemovedOrMovedWhileABranchIsInDoubt() throws Exception {
        server.install(site.pool(Map.of("xaDataSourceClass", PGXADataSource.class.getName())))
                .requireSuccess();
        sql("BEGIN; PREPARE TRANSACTION '7_AQ==_BA=='");
        try {
            assertRefused(server.remove("shop"), "branches in doubt");
            assertRefused(server.install(site.pool(Map.of())), "branches in doubt");
            assertThat(server.remove("shop", "--force").requireSuccess().output())
                    .contains("Removed");
        } finally {
            sql("ROLLBACK PREPARED '7_AQ==_BA=='");
        }
    }

    @Test
    @Order(8)
    void anXaPoolThatWildFlyWouldNeverRecoverIsRefused() {
        assumeTrue(isWildFly());
        String descriptor = """
                <web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0"><connection-factory>
                  <name>java:app/defined</name><interface-name>javax.sql.DataSource</interface-name>
                  <resource-adapter>bucketpool</resource-adapter>
                  <property><name>poolName</name><value>defined</value></property>
                  <property><name>url</name><value>%s</value></property>
                  <property><name>xaDataSourceClass</name><value>org.postgresql.xa.PGXADataSource</value></property>
                </connection-factory></web-app>""".formatted(postgres.url("safe"));
        Path war = Stage.export(
                ShrinkWrap.create(WebArchive.class, "defined.war")
                        .setWebXML(new StringAsset(descriptor))
                        .setManifest(
                                new StringAsset("Manifest-Version: 1.0\nDependencies: deployment.bucketpool.rar\n")),
                server.folder);

        server.administer("deploy " + war);

        assertThat(server.log()).contains("never recovers the transactions of a pool that an application defines");
    }

    @Test
    @Order(2)
    void aWildFlyJobRepositoryWithoutXaStopsAdoption() {
        assumeTrue(isWildFly());
        server.administer(REPOSITORY + "Too:add(data-source=Plain)").requireSuccess();
        Result bySubsystem = server.adopt("Plain");
        server.administer(REPOSITORY + "Too:remove", "reload").requireSuccess();
        Path own = mill("own.war", """
                <jboss xmlns="urn:jboss:1.0"><batch xmlns="urn:jboss:domain:batch-jberet:3.0">
                  <job-repository><jdbc data-source="Plain"/></job-repository>
                </batch></jboss>""");
        server.deploy(own);
        Result byApplication = server.adopt("Plain");
        server.undeploy(own);

        assertRefused(bySubsystem, "[batch-jberet]", "xa-data-source");
        assertRefused(byApplication, "[batch-jberet]", "xa-data-source");
    }

    @Test
    @Order(3)
    void aBatchJobThatIsHaltedBeforeACommitLosesNoChunk() throws Exception {
        String first = call("start/none");
        awaitCompleted(first);
        if (!isWildFly()) {
            assertRefused(server.adopt("Mill"), "batch-runtime-configuration", "--restart");
        }
        server.adopt("Mill", "--restart").requireSuccess();
        awaitMill(first);
        sql("DELETE FROM sack");

        String halted = call("start/halt");
        server.awaitExit();
        assertThat(sacks()).isEqualTo("10 of 10");
        if (!isWildFly()) {
            // Payara restarts no job that its repository shows as running.
            sql("UPDATE executioninstancedata SET batchstatus = 'FAILED' WHERE batchstatus = 'STARTED';"
                    + "UPDATE stepexecutioninstancedata SET batchstatus = 'FAILED' WHERE batchstatus = 'STARTED'");
        }
        server.start();
        awaitMill(first);
        awaitCompleted(call("restart/" + halted));

        assertThat(sacks()).isEqualTo("30 of 30");
        if (!isWildFly()) {
            assertRefused(server.adopt("Mill", "--undo"), "--restart");
        }
        server.adopt("Mill", "--undo", "--restart").requireSuccess();
        awaitMill(first);
        awaitCompleted(call("start/none"));
    }

    @Test
    @Order(4)
    void aPoolThatFailedAtOnceStillDoesAndLendsAsMany() throws Exception {
        assertThat(call("count/plain")).isEqualTo("13");

        server.adopt("Plain").requireSuccess();

        assertThat(call("count/plain")).isEqualTo("13");
        try (JMXConnector jmx = server.connectJmx()) {
            PoolControls pool = new PoolControls(jmx.getMBeanServerConnection(), "Plain");
            assertThat(pool.get("BorrowTimeoutMillis")).isEqualTo(0L);
            assertThat(pool.get("ReclaimDelayMillis")).isEqualTo(isWildFly() ? 1_800_000L : 300_000L);
        }
    }

    @Test
    @Order(5)
    void noRoleOfWildFlyReadsASecretThatItCouldNotBefore() {
        assumeTrue(isWildFly());
        server.install(site.pool(Map.of(
                        "jndiName", "jdbc/secret",
                        "poolName", "secret",
                        "url", postgres.url("safe") + "?sslpassword=url-MARKER",
                        "driverProperties", "ApplicationName=a$$b\nsslkey=property-MARKER",
                        "user", "miller",
                        "password", "${env.MILL_PASSWORD}")))
                .requireSuccess();
        server.reboot();
        eventually()
                .until(() -> ask("SELECT count(*) > 0 FROM pg_stat_activity WHERE application_name = 'a$$b'")
                        .equals("t"));
        Result unset =
                server.install(site.pool(Map.of("poolName", "unset", "url", "${env.UNSET}", "password", PASSWORD)));

        assertRefused(unset);
        assertThat(server.log()).contains("no value for the expressions [env.UNSET]");
        assertThat(unset.output() + server.log()).doesNotContain("MARKER");
        assertThat(readAs("Administrator")).contains(PASSWORD, "url-MARKER", "property-MARKER", "miller");
        for (String role : List.of("Monitor", "Operator", "Maintainer", "Deployer")) {
            assertThat(readAs(role))
                    .contains("bucketpool-Plain", "bucketpool-secret")
                    .doesNotContain("MARKER", "miller", postgres.password());
        }
    }

    @Test
    @Order(6)
    void undoTriesTheOriginalAndNamesWhatItWouldDrop() throws Exception {
        assertThat(server.adopt("Plain", "--undo", "--dry-run").requireSuccess().output())
                .doesNotContain("drops");
        sql("ALTER USER miller PASSWORD 'second-MARKER'");
        try (JMXConnector jmx = server.connectJmx()) {
            PoolControls pool = new PoolControls(jmx.getMBeanServerConnection(), "Plain");
            pool.call("rotateCredentials", "miller", "second-MARKER");
            pool.call("configure", "slowQueryMillis=750");
        }

        Result stale = server.adopt("Plain", "--undo");

        assertRefused(stale, "password authentication failed", "rotateCredentials", "slowQueryMillis=750");
        assertThat(stale.output()).doesNotContain("MARKER");
        assertThat(server.log()).doesNotContain("Pool Plain: Connects are failing");
        assertThat(call("count/plain")).isEqualTo("13");

        server.administer(
                        isWildFly()
                                ? "/subsystem=datasources/data-source=Plain:write-attribute(name=password, value=second-MARKER)"
                                : "set resources.jdbc-connection-pool.Plain-before-bucketpool.property.Password=second-MARKER")
                .requireSuccess();
        assertThat(server.adopt("Plain", "--undo").requireSuccess().output())
                .contains("password, which is not shown", "slowQueryMillis=750", "Put back")
                .doesNotContain("MARKER");
        assertThat(call("count/plain")).isEqualTo("13");
    }

    private static boolean isWildFly() {
        return server.brand == Brand.WILDFLY;
    }

    private static void assertRefused(Result result, String... words) {
        assertThat(result.exitCode()).as(result.output()).isNotZero();
        List.of(words).forEach(word -> assertThat(result.output()).contains(word));
    }

    private static String nodeIdentifier(Server wildFly) {
        return wildFly.administer(
                        "/subsystem=transactions:read-attribute(name=node-identifier, resolve-expressions=true)")
                .requireSuccess()
                .output()
                .replaceFirst("(?s).*\"result\" => \"([^\"]*)\".*", "$1");
    }

    /** All that a role can see of the configuration, as it is written and with its expressions resolved. */
    private static String readAs(String role) {
        return server.administer(
                        ":read-resource(recursive=true){roles=" + role + "}",
                        "/subsystem=resource-adapters:read-resource(recursive=true, include-runtime=true, resolve-expressions=true){roles="
                                + role + "}",
                        "/core-service=management:read-boot-errors{roles=" + role + "}")
                .requireSuccess()
                .output();
    }

    /** A server answers before its applications are up. */
    private static void awaitMill(String knownExecution) {
        eventually()
                .atMost(Duration.ofMinutes(2))
                .ignoreExceptions()
                .untilAsserted(() -> call("status/" + knownExecution));
    }

    private static void awaitCompleted(String execution) {
        eventually().untilAsserted(() -> assertThat(call("status/" + execution)).isEqualTo("COMPLETED"));
    }

    private static String call(String request) throws IOException, InterruptedException {
        return Site.get(server.ports.http(), "mill/" + request);
    }

    private static String sacks() throws SQLException {
        return ask("SELECT count(DISTINCT grain) || ' of ' || count(*) FROM sack");
    }

    private static String ask(String query) throws SQLException {
        try (Connection connection = postgres.connect("safe")) {
            return Notes.query(connection, query);
        }
    }

    private static void sql(String sql) throws SQLException {
        try (Connection connection = postgres.connect("safe");
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    private static Path mill(String name, String jbossAll) {
        WebArchive war = ShrinkWrap.create(WebArchive.class, name)
                .addPackage(Mill.class.getPackage())
                .addAsResource(new StringAsset(JOB), "META-INF/batch-jobs/grind.xml");
        if (!jbossAll.isEmpty()) {
            war.addAsWebInfResource(new StringAsset(jbossAll), "jboss-all.xml");
        }
        return Stage.export(war, server.folder);
    }

    private static void setUpWildFly() {
        String url = postgres.url("safe");
        server.administer(
                        "/core-service=management/access=authorization:write-attribute(name=provider, value=rbac)",
                        "/subsystem=datasources/jdbc-driver=postgresql:add(driver-name=postgresql, driver-module-name=org.postgresql.jdbc, driver-xa-datasource-class-name=org.postgresql.xa.PGXADataSource)",
                        "data-source add --name=Plain --jndi-name=java:/jdbc/plain --driver-name=postgresql --max-pool-size=13 --blocking-timeout-wait-millis=0 --user-name=miller --password="
                                + PASSWORD + " --connection-url=" + url,
                        "xa-data-source add --name=Mill --jndi-name=java:/jdbc/mill --driver-name=postgresql --user-name="
                                + postgres.user() + " --password=" + postgres.password()
                                + " --xa-datasource-properties=URL=" + url,
                        REPOSITORY + ":add(data-source=Mill)",
                        "/subsystem=batch-jberet:write-attribute(name=default-job-repository, value=jobs)")
                .requireSuccess();
    }

    private static void setUpPayara() {
        String create = "create-jdbc-connection-pool --restype javax.sql.DataSource --steadypoolsize 0"
                + " --datasourceclassname org.postgresql.ds.PGSimpleDataSource"
                + " --property ServerName=127.0.0.1:DatabaseName=safe:PortNumber=" + postgres.port();
        server.administer(
                        create + ":User=miller:Password=" + PASSWORD + " --maxpoolsize 13 --maxwait 1 Plain",
                        create + ":User=" + postgres.user() + ":Password=" + postgres.password() + " Mill",
                        "create-jdbc-resource --connectionpoolid Plain jdbc/plain",
                        "create-jdbc-resource --connectionpoolid Mill jdbc/mill",
                        "set-batch-runtime-configuration --datasourcelookupname jdbc/mill --schemaname public")
                .requireSuccess();
    }
}
