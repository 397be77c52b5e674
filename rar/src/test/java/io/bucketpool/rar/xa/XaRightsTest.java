package io.bucketpool.rar.xa;

import static io.bucketpool.rar.xa.Side.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.rar.Pools;
import io.bucketpool.rar.server.ServerQuirks;
import jakarta.resource.spi.ManagedConnection;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import javax.management.ObjectName;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** No branch is prepared that the pool's user could not recover. */
class XaRightsTest extends RealDatabases {
    private Xid xid;

    @Test
    void withoutMySqlsGrantOnlyOnePhaseCommitsAndTheGrantCountsAtOnce() throws Exception {
        Side side = withPlainUser(Vendor.MYSQL);
        assertRefused(work(side, "INSERT INTO item VALUES (1)"), "XA_RECOVER_ADMIN");
        assertThat(side.prepared()).isEmpty();
        work(side, "INSERT INTO item VALUES (2)").commit(xid, true);

        side.run("GRANT XA_RECOVER_ADMIN ON *.* TO " + side.database);
        XAResource branch = work(side, "INSERT INTO item VALUES (3)");
        branch.prepare(xid);
        branch.commit(xid, false);

        side.run("REVOKE XA_RECOVER_ADMIN ON *.* FROM " + side.database);
        assertRefused(work(side, "INSERT INTO item VALUES (4)"), "XA_RECOVER_ADMIN");
        assertThat(side.stored()).containsExactly(2, 3);
    }

    @Test
    void aBranchWhoseGrantIsRevokedAfterItsPrepareStillCommitsAndAScanDoesNotWait() throws Exception {
        Side side = withPlainUser(Vendor.MYSQL);
        side.run("GRANT XA_RECOVER_ADMIN ON *.* TO " + side.database);
        XAResource branch = work(side, "INSERT INTO item VALUES (1)");
        branch.prepare(xid);
        side.run("REVOKE XA_RECOVER_ADMIN ON *.* FROM " + side.database);
        side.killConnections();

        branch.commit(xid, false);

        assertThat(side.stored()).containsExactly(1);
        Recovery asInPayara = new Recovery(Pools.of(side.factory), new ServerQuirks() {
            @Override
            public boolean trustsFailedScan() {
                return true;
            }
        });
        assertThatThrownBy(asInPayara::listInDoubt).hasMessageContaining("XA_RECOVER_ADMIN");
    }

    @Test
    void aRotationToAUserWhoCouldNotRecoverIsRefused() throws Exception {
        Side side = side(Vendor.MYSQL);
        createUser(side);
        work(side, "SELECT 1").commit(xid, true);

        assertThatThrownBy(() -> ManagementFactory.getPlatformMBeanServer()
                        .invoke(
                                new ObjectName("io.bucketpool:type=Pool,name=" + side.database),
                                "rotateCredentials",
                                new Object[] {side.database, "pw-1"},
                                new String[] {String.class.getName(), String.class.getName()}))
                .hasMessageContaining("XA_RECOVER_ADMIN");
    }

    @Test
    void mariaDbNeedsNoGrantWithEitherDriver() throws Exception {
        Side side = withPlainUser(Vendor.CONNECTOR_J);
        XAResource branch = work(side, "INSERT INTO item VALUES (1)");
        branch.prepare(xid);
        side.killConnections();
        branch.commit(xid, false);
        assertThat(side.stored()).containsExactly(1);
    }

    @Test
    void onH2OnlyAnAdministratorPrepares() throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        String url = "jdbc:h2:mem:" + side.database;
        try (Connection admin = DriverManager.getConnection(url, "sa", "pw-0")) {
            execute(admin, "CREATE TABLE item (id INT); CREATE USER shop PASSWORD 'pw-1'; GRANT ALL ON item TO shop");
            side.factory.setUrl(url);
            side.factory.setXaDataSourceClass("org.h2.jdbcx.JdbcDataSource");
            side.factory.setConnectSql(null);
            side.factory.setUser("shop");
            side.factory.setPassword("pw-1");
            assertRefused(work(side, "INSERT INTO item VALUES (1)"), "admin rights");

            execute(admin, "ALTER USER shop ADMIN TRUE");
            XAResource branch = work(side, "INSERT INTO item VALUES (2)");
            branch.prepare(xid);
            branch.commit(xid, false);

            ResultSet stored = admin.createStatement().executeQuery("SELECT SUM(id) FROM item");
            assertThat(stored.next()).isTrue();
            assertThat(stored.getInt(1)).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"SET ROLE", "SET LOCAL ROLE"})
    void aPostgresBranchThatWasPreparedUnderAnotherRoleIsFinished(String how) throws Exception {
        Side side = side(Vendor.POSTGRESQL);
        String role = side.database + "_tenant";
        side.run("CREATE ROLE " + role + "; GRANT INSERT ON item TO " + role);
        side.run("CREATE ROLE " + side.database + " LOGIN PASSWORD 'pw-1' IN ROLE " + role);
        side.factory.setConnectSql(null);
        side.factory.setUser(side.database);
        side.factory.setPassword("pw-1");
        XAResource branch = work(side, how + " " + role + "; INSERT INTO item VALUES (1)");
        branch.prepare(xid);
        if (!how.contains("LOCAL")) {
            side.killConnections();
        }

        branch.commit(xid, false);

        assertThat(side.stored()).containsExactly(1);
    }

    private Side withPlainUser(Vendor vendor) throws Exception {
        Side side = side(vendor);
        createUser(side);
        side.factory.setUser(side.database);
        side.factory.setPassword("pw-1");
        return side;
    }

    private static void createUser(Side side) throws Exception {
        side.run("CREATE USER " + side.database + " IDENTIFIED BY 'pw-1'");
        side.run("GRANT ALL ON " + side.database + ".* TO " + side.database);
    }

    private XAResource work(Side side, String sql) throws Exception {
        xid = Narayana.newXid();
        ManagedConnection managed = side.managed();
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            execute(connection, sql);
        }
        return managed.getXAResource();
    }

    private void assertRefused(XAResource branch, String grant) {
        assertThatThrownBy(() -> branch.prepare(xid))
                .hasStackTraceContaining(grant)
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XA_RBROLLBACK));
    }
}
