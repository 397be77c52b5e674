package io.bucketpool.rar;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.arjuna.ats.arjuna.common.Uid;
import com.arjuna.ats.jta.xa.XidImple;
import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Replication;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.util.List;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** XA branches on the nodes of a real cluster. */
@Timeout(300)
@EnabledIfSystemProperty(named = "bucketpool.full", matches = "true")
class ClusterXaTest {
    private final BucketResourceAdapter adapter = new BucketResourceAdapter();
    private final BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
    private final Xid xid = new XidImple(new Uid(), true, null);
    private Replication cluster;

    @AfterEach
    void stop() {
        adapter.stop();
        cluster.close();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void aBranchIsFoundAndCommittedOnThePromotedNodeAndADeadNodeIsNotTakenToHoldNone(Vendor vendor) throws Exception {
        start(vendor, "primary");
        XAResource resource = prepareOneRow().getXAResource();
        awaitReplica();
        assertThat(recovering().recover(XAResource.TMSTARTRSCAN)).hasSize(1);

        cluster.server(0).crash();

        assertInDoubt(() -> resource.commit(xid, false));
        assertThat(cluster.items(1)).isZero();
        cluster.promote(1);
        assertInDoubt(() -> recovering().recover(XAResource.TMSTARTRSCAN));
        recovering().commit(xid, false);
        assertThat(cluster.items(1)).isOne();
        assertInDoubt(() -> recovering().commit(xid, false));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void aBranchIsFinishedOnThePrimaryAloneAndReplicationGoesOn(Vendor vendor) throws Exception {
        start(vendor, "primary");
        prepareOneRow().destroy();
        awaitReplica();
        await().until(() -> pool().snapshot().inUse() == 0);

        await().ignoreExceptions().untilAsserted(() -> recovering().commit(xid, false));

        awaitReplica();
        assertThat(cluster.items(1)).isOne();
        assertThat(recovering().recover(XAResource.TMSTARTRSCAN)).isEmpty();
        assertThatThrownBy(() -> recovering().commit(xid, false))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_NOTA));
    }

    @Test
    void standbysAloneAreNotTakenToHoldNoBranch() throws Exception {
        start(Vendor.POSTGRESQL, "primary");
        prepareOneRow().destroy();
        awaitReplica();
        adapter.stop();
        adapter.start(Narayana.context());
        factory.setNodes(cluster.name(1));

        assertInDoubt(() -> recovering().recover(XAResource.TMSTARTRSCAN));
        assertInDoubt(() -> recovering().commit(xid, false));

        cluster.promote(1);
        assertThat(recovering().recover(XAResource.TMSTARTRSCAN)).hasSize(1);
    }

    @Test
    void aTransactionStaysOnItsNodeThroughADrainAndIsRecoveredThere() throws Exception {
        start(Vendor.POSTGRESQL, "any");
        cluster.promote(1);
        pool().drainNode(cluster.name(0));
        ManagedConnection managed = factory.createManagedConnection(null, null);
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        insert(managed);
        pool().resumeNode(cluster.name(0));
        pool().drainNode(cluster.name(1));
        insert(managed);
        managed.getXAResource().prepare(xid);
        managed.destroy();
        await().until(() -> pool().snapshot().nodes().get(1).state() == State.DRAINED);

        assertThat(recovering().recover(XAResource.TMSTARTRSCAN)).hasSize(1);
        recovering().commit(xid, false);

        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(0, 2);
    }

    private void start(Vendor vendor, String role) throws Exception {
        cluster = vendor == Vendor.POSTGRESQL ? Replication.ofPostgres(2) : Replication.ofMariaDb(2);
        adapter.start(Narayana.context());
        factory.setResourceAdapter(adapter);
        factory.setPoolName("cluster");
        factory.setUrl(cluster.url());
        factory.setNodes(cluster.nodes());
        factory.setNodeRole(role);
        factory.setUser(Replication.USER);
        factory.setPassword(cluster.password());
        factory.setXaDataSourceClass(vendor.xaDataSourceClass);
        factory.setBucketSize("2");
        factory.setCloseGraceMillis("0");
    }

    private ManagedConnection prepareOneRow() throws Exception {
        ManagedConnection managed = factory.createManagedConnection(null, null);
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        insert(managed);
        managed.getXAResource().prepare(xid);
        return managed;
    }

    private static void insert(ManagedConnection managed) throws Exception {
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            Side.insert(connection, 1);
        }
    }

    /** Returns when the replica has replayed all that the primary has done so far. */
    private void awaitReplica() throws Exception {
        String marker = "seen" + System.nanoTime();
        cluster.server(0).createDatabase(marker);
        await().ignoreExceptions()
                .untilAsserted(() -> cluster.server(1).connect(marker).close());
    }

    private XAResource recovering() throws Exception {
        return factory.createManagedConnection(null, null).getXAResource();
    }

    private BucketPool<?> pool() throws Exception {
        recovering();
        return factory.pools().find("cluster").pool().pool();
    }

    private static void assertInDoubt(ThrowingCallable step) {
        assertThatThrownBy(step)
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(XAException.XAER_RMFAIL));
    }
}
