package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.TenantLoad.Read;
import io.bucketpool.it.TenantLoad.Request;
import io.bucketpool.it.app.PoolControls;
import io.bucketpool.it.stage.Site;
import io.bucketpool.it.stage.Stage;
import io.bucketpool.it.tenants.Invoices;
import io.bucketpool.it.tenants.Invoices.Scope;
import io.bucketpool.it.tenants.Way;
import io.bucketpool.servers.Brand;
import io.bucketpool.servers.Server;
import io.bucketpool.testing.Postgres;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import javax.management.remote.JMXConnector;
import org.jboss.shrinkwrap.api.ShrinkWrap;
import org.jboss.shrinkwrap.api.asset.StringAsset;
import org.jboss.shrinkwrap.api.spec.WebArchive;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A multi-tenant JPA application on a stock server, under the same load before and after its datasources are adopted. */
@Tag("exhaustive")
class TenantsIT {
    private static final String DATABASE = "tenants";
    private static final int ROUNDS = 10;

    /** The login is no superuser and does not own the table, since either would pass the policy. */
    private static final String SCHEMA = """
            CREATE ROLE clerk LOGIN NOINHERIT PASSWORD '%s';
            CREATE TABLE invoice (id varchar PRIMARY KEY, tenant varchar NOT NULL, paid boolean NOT NULL);
            CREATE INDEX ON invoice (paid);
            GRANT SELECT, INSERT ON invoice TO PUBLIC;
            ALTER TABLE invoice ENABLE ROW LEVEL SECURITY;
            CREATE POLICY own ON invoice USING (tenant IN (current_user, current_setting('app.tenant', true)));
            CREATE FUNCTION enter_tenant(name text) RETURNS text LANGUAGE plpgsql
              AS $$ BEGIN RETURN set_config('app.tenant', name, false); END $$;
            CREATE PROCEDURE become(name text) LANGUAGE plpgsql AS $$ BEGIN EXECUTE format('SET ROLE %%I', name); END $$;
            """;

    private static final String TENANT = """
            CREATE ROLE %1$s ROLE clerk;
            INSERT INTO invoice SELECT '%1$s' || n, '%1$s', true FROM generate_series(1, %2$d) n;
            """;

    private static final String UNIT = """
            <persistence-unit name="%1$s">
              <jta-data-source>jdbc/%1$s</jta-data-source>
              <class>io.bucketpool.it.tenants.Invoice</class>
              <shared-cache-mode>NONE</shared-cache-mode>
            </persistence-unit>
            """;

    @Test
    void noRequestSeesAnotherTenantsRowOnceTheDatasourcesAreAdopted() throws Exception {
        try (Site site = new Site(DATABASE)) {
            Server server = site.server;
            Postgres postgres = site.stage.postgres();
            createTenants(postgres);
            server.start();
            addDatasources(server, postgres);
            server.deploy(application(server));

            TenantLoad before = load(server, "own");
            assertThat(before.reads())
                    .filteredOn(read -> read.isLeak() && read.request().way() == Way.FORGOTTEN)
                    .extracting(Read::source)
                    .as("the server's own pools leak, so the load can show a leak")
                    .contains("plain", "xa");

            server.adopt("plain").requireSuccess();
            server.adopt("xa").requireSuccess();
            assertNoLeak(server, postgres);

            // With fewer connections than clients, one often passes straight from a borrower to a waiter.
            // A pool of one also stalls at once if a request ever needs two.
            try (JMXConnector jmx = server.connectJmx()) {
                if (server.brand == Brand.WILDFLY) {
                    new PoolControls(jmx.getMBeanServerConnection(), "plain").set("MaxPoolSize", 4);
                }
                new PoolControls(jmx.getMBeanServerConnection(), "xa").set("MaxPoolSize", 1);
            }
            assertNoLeak(server, postgres);
        }
    }

    private static void assertNoLeak(Server server, Postgres postgres) throws Exception {
        long unpaid = unpaid(postgres);
        TenantLoad load = load(server, "ours");

        assertThat(load.reads()).filteredOn(Read::isLeak).isEmpty();
        assertThat(load.reads()).filteredOn(read -> !read.isRight()).isEmpty();
        assertThat(unpaid(postgres) - unpaid)
                .isEqualTo(load.requests.stream()
                        .mapToLong(Request::invoicesStored)
                        .sum());
    }

    private static TenantLoad load(Server server, String pool) throws Exception {
        Request probe = new Request("plain-xa", Scope.NO_TRANSACTION, Way.FORGOTTEN, "nobody");
        // A server answers before its applications are up.
        eventually()
                .atMost(Duration.ofMinutes(3))
                .ignoreExceptions()
                .untilAsserted(() -> TenantLoad.send(server, probe));
        TenantLoad load = new TenantLoad(server, ROUNDS);
        System.out.println(server + " with " + (pool.equals("own") ? "its own pools: " : "Bucketpool: ") + load);
        assertThat(load.reads()).extracting(Read::pool).containsOnly(pool);
        return load;
    }

    private static void createTenants(Postgres postgres) throws SQLException {
        try (Connection connection = postgres.connect(DATABASE);
                Statement statement = connection.createStatement()) {
            statement.execute(SCHEMA.formatted(postgres.password()));
            for (String tenant : TenantLoad.TENANTS) {
                statement.execute(TENANT.formatted(tenant, TenantLoad.PAID_EACH));
            }
        }
    }

    private static long unpaid(Postgres postgres) throws SQLException {
        try (Connection connection = postgres.connect(DATABASE);
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("SELECT count(*) FROM invoice WHERE NOT paid")) {
            row.next();
            return row.getLong(1);
        }
    }

    /** They have more connections than there are clients. Unless a pool is XA, Payara takes one more from it for a transaction's second open handle, so a full pool would wait for itself. */
    private static void addDatasources(Server server, Postgres postgres) {
        String url = postgres.url(DATABASE);
        if (server.brand == Brand.WILDFLY) {
            String common =
                    " --driver-name=postgresql --max-pool-size=20 --user-name=clerk --password=" + postgres.password();
            server.administer(
                            "/subsystem=datasources/jdbc-driver=postgresql:add(driver-name=postgresql, driver-module-name=org.postgresql.jdbc, driver-xa-datasource-class-name=org.postgresql.xa.PGXADataSource)",
                            "data-source add --name=plain --jndi-name=java:/jdbc/plain --connection-url=" + url
                                    + common,
                            "xa-data-source add --name=xa --jndi-name=java:/jdbc/xa --xa-datasource-properties=URL="
                                    + url + common)
                    .requireSuccess();
        } else {
            String create =
                    "create-jdbc-connection-pool --maxpoolsize 20 --steadypoolsize 0 --property serverName=%s:portNumber=%d:databaseName=%s:user=clerk:password=%s"
                            .formatted(Server.HOST, postgres.port(), DATABASE, postgres.password());
            server.administer(
                            create
                                    + " --restype javax.sql.DataSource --datasourceclassname org.postgresql.ds.PGSimpleDataSource plain",
                            create
                                    + " --restype javax.sql.XADataSource --datasourceclassname org.postgresql.xa.PGXADataSource xa",
                            "create-jdbc-resource --connectionpoolid plain jdbc/plain",
                            "create-jdbc-resource --connectionpoolid xa jdbc/xa")
                    .requireSuccess();
        }
    }

    private static Path application(Server server) {
        String units = "<persistence xmlns=\"https://jakarta.ee/xml/ns/persistence\" version=\"3.0\">"
                + UNIT.formatted("plain") + UNIT.formatted("xa") + "</persistence>";
        return Stage.export(
                ShrinkWrap.create(WebArchive.class, "tenants.war")
                        .addPackage(Invoices.class.getPackage())
                        .addAsResource(new StringAsset(units), "META-INF/persistence.xml"),
                server.folder);
    }
}
