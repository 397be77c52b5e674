package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.rar.BucketManagedConnectionFactory;
import io.bucketpool.rar.BucketResourceAdapter;
import io.bucketpool.rar.Pools;
import io.bucketpool.testing.Cluster;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import jakarta.resource.spi.ManagedConnection;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** An XA pool before a real primary, node 0, and its replicas. The test plays the server's transaction manager. */
@Timeout(300)
abstract class OnCluster {
    final BucketResourceAdapter adapter = new BucketResourceAdapter();
    final BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
    final Xid xid = Narayana.newXid();
    Replication cluster;

    @TempDir
    Path folder;

    private Setup setup;

    @AfterEach
    void stop() {
        adapter.stop();
        if (cluster != null) {
            cluster.close();
        }
    }

    static ConditionFactory eventually() {
        return await().atMost(Duration.ofMinutes(1)).pollInSameThread();
    }

    /**
     * The pool starts at its first use.
     *
     * @param role null for the default
     */
    void launch(Setup kind, int nodes, String role) throws Exception {
        setup = kind;
        cluster = Replication.of(kind, nodes);
        Vendor vendor = kind == Setup.POSTGRESQL ? Vendor.POSTGRESQL : kind.isMariaDb() ? Vendor.MARIADB : Vendor.MYSQL;
        if (vendor == Vendor.MYSQL) {
            cluster.execute(0, "GRANT XA_RECOVER_ADMIN ON *.* TO " + Cluster.USER);
        }
        define(cluster, vendor);
        factory.setNodeRole(role);
    }

    void define(Cluster nodes, Vendor vendor) throws Exception {
        adapter.start(Narayana.context());
        factory.setResourceAdapter(adapter);
        factory.setPoolName("cluster");
        factory.setUrl(nodes.url());
        factory.setNodes(nodes.nodes());
        factory.setUser(Cluster.USER);
        factory.setPassword(nodes.password());
        factory.setXaDataSourceClass(vendor.xaDataSourceClass);
        factory.setBucketSize("2");
        factory.setCloseGraceMillis("0");
        factory.setTuningFile(folder.resolve("cluster.properties").toString());
    }

    /** As after a crash of the server: the pool keeps only its files. */
    void restart() throws Exception {
        adapter.stop();
        adapter.start(Narayana.context());
    }

    ManagedConnection writeOneRow() throws Exception {
        ManagedConnection managed = factory.createManagedConnection(null, null);
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        insert(managed);
        return managed;
    }

    XAResource prepareOneRow() throws Exception {
        XAResource resource = writeOneRow().getXAResource();
        resource.prepare(xid);
        return resource;
    }

    /** Leaves a branch in doubt on MariaDB or MySQL, with no pool. */
    void prepareByHand(Cluster nodes, int node) throws Exception {
        HexFormat hex = HexFormat.of();
        String id = "X'%s', X'%s', %d"
                .formatted(
                        hex.formatHex(xid.getGlobalTransactionId()),
                        hex.formatHex(xid.getBranchQualifier()),
                        xid.getFormatId());
        nodes.execute(node, "XA START " + id, "INSERT INTO item VALUES (1)", "XA END " + id, "XA PREPARE " + id);
    }

    static void insert(ManagedConnection managed) throws Exception {
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            Side.insert(connection, 1);
        }
    }

    /** Returns when the replica has replayed all that the primary has done so far. */
    void awaitReplicaOf(int primary, int replica) throws Exception {
        String marker = "seen" + System.nanoTime();
        cluster.execute(primary, "CREATE TABLE " + marker + " (id int)");
        eventually().ignoreExceptions().untilAsserted(() -> cluster.execute(replica, "SELECT * FROM " + marker));
    }

    void awaitReplica() throws Exception {
        awaitReplicaOf(0, 1);
    }

    void failOver() throws Exception {
        cluster.server(0).crash();
        cluster.promote(1);
        awaitFinding(1, Finding.TRUE_PRIMARY);
    }

    void awaitFinding(int index, Finding finding) {
        eventually().untilAsserted(() -> assertThat(node(index).finding()).isEqualTo(finding));
    }

    void awaitState(int index, State state) {
        eventually().untilAsserted(() -> assertThat(node(index).state()).isEqualTo(state));
    }

    /** How many branches a node lists. */
    int prepared(int node) throws Exception {
        String sql = setup == Setup.POSTGRESQL ? "SELECT * FROM pg_prepared_xacts" : "XA RECOVER";
        try (Connection connection = cluster.server(node).connect(Cluster.DATABASE);
                ResultSet rows = connection.createStatement().executeQuery(sql)) {
            int count = 0;
            while (rows.next()) {
                count++;
            }
            return count;
        }
    }

    XAResource recovering() throws Exception {
        return factory.createManagedConnection(null, null).getXAResource();
    }

    List<BranchId> scan() throws Exception {
        return Stream.of(recovering().recover(XAResource.TMSTARTRSCAN))
                .map(BranchId::of)
                .toList();
    }

    void assertScanListsTheBranch() throws Exception {
        assertThat(scan()).containsExactly(BranchId.of(xid));
    }

    BucketPool<?> pool() throws Exception {
        recovering();
        return Pools.of(factory).pool();
    }

    NodeSnapshot node(int index) throws Exception {
        return pool().snapshot().nodes().get(index);
    }

    static void assertInDoubt(ThrowingCallable step) {
        assertAnswers(XAException.XAER_RMFAIL, step);
    }

    static void assertAnswers(int code, ThrowingCallable step) {
        assertThatThrownBy(step)
                .isInstanceOfSatisfying(
                        XAException.class,
                        e -> assertThat(e.errorCode).as(e.getMessage()).isEqualTo(code));
    }
}
