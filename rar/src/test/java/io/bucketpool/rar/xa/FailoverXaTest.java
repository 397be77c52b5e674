package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static javax.transaction.xa.XAException.XAER_NOTA;
import static javax.transaction.xa.XAException.XA_HEURCOM;
import static javax.transaction.xa.XAException.XA_HEURHAZ;
import static javax.transaction.xa.XAException.XA_RBROLLBACK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.internal.install.TrialProtocol;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.BucketManagedConnectionFactory;
import io.bucketpool.rar.Pools;
import io.bucketpool.rar.server.ServerQuirks;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import jakarta.resource.spi.ManagedConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** XA branches that a failover catches between their two phases. */
class FailoverXaTest extends OnCluster {

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, primary", "POSTGRESQL,", "MARIADB, primary", "MARIADB_STOCK,", "MYSQL,"})
    @Tag("usual")
    @Tag("deep")
    void recoveryGoesOnWithThePromotedNodeWhileTheOldPrimaryIsDead(Setup setup, String role) throws Exception {
        (setup != Setup.POSTGRESQL || role == null ? Depth.DEEP : Depth.USUAL).assume();
        launch(setup, 2, role);
        XAResource resource = prepareOneRow();
        awaitReplica();
        assertScanListsTheBranch();

        cluster.server(0).crash();
        assertInDoubt(() -> resource.commit(xid, false));
        // Or the pool would remember that commit, and make it by itself at the promotion.
        restart();
        assertInDoubt(this::scan);
        assertThat(cluster.items(1)).isZero();
        cluster.promote(1);
        awaitFinding(1, Finding.TRUE_PRIMARY);
        restart();

        assertScanListsTheBranch();
        recovering().commit(xid, false);
        assertThat(cluster.items(1)).isOne();
        assertThat(scan()).isEmpty();
        assertAnswers(XAER_NOTA, () -> recovering().commit(Narayana.newXid(), false));
    }

    @Test
    void aCommitThatFoundNoPrimaryIsMadeAtThePromotionAndTheOldPrimaryIsLeftWithNothingInDoubt() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        XAResource resource = prepareOneRow();
        awaitReplica();
        cluster.server(0).crash();
        assertInDoubt(() -> resource.commit(xid, false));

        cluster.promote(1);

        eventually().until(() -> cluster.items(1) == 1);
        assertScanListsTheBranch();
        resource.commit(xid, false);
        assertThat(scan()).isEmpty();
        cluster.server(0).start();
        eventually().until(() -> prepared(0) == 0);
    }

    @Test
    @Tag("deep")
    void aCommitThatTheServerBringsToAnotherPoolOnTheDatabaseIsNoAlarm() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        XAResource resource = prepareOneRow();
        awaitReplica();
        BucketManagedConnectionFactory other = new BucketManagedConnectionFactory();
        other.setResourceAdapter(adapter);
        other.setPoolName("other");
        other.setUrl(cluster.server(1).url(Replication.DATABASE));
        other.setUser(Replication.USER);
        other.setPassword(cluster.password());
        other.setXaDataSourceClass(Vendor.POSTGRESQL.xaDataSourceClass);
        operations(pool()).suspend();
        cluster.server(0).crash();
        assertInDoubt(() -> resource.commit(xid, false));
        cluster.promote(1);
        eventually().ignoreExceptions().untilAsserted(this::assertScanListsTheBranch);

        other.createManagedConnection(null, null).getXAResource().commit(xid, false);

        assertThat(cluster.items(1)).isOne();
        assertThat(scan()).isEmpty();
    }

    @Test
    @Tag("deep")
    void aBranchFromBeforeThePoolKeptAFileIsRecoveredWithTheOldPrimaryDead() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        prepareOneRow();
        awaitReplica();
        adapter.stop();
        Files.delete(folder.resolve("cluster.properties.nodes"));
        cluster.server(0).crash();
        restart();

        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));
        cluster.promote(1);
        awaitFinding(1, Finding.TRUE_PRIMARY);

        assertScanListsTheBranch();
        recovering().commit(xid, false);
        assertThat(cluster.items(1)).isOne();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    @Tag("usual")
    @Tag("deep")
    void aCommitThatNeverReachedThePromotedNodeIsRepeatedThereAndNotRolledBack(Setup setup) throws Exception {
        (setup != Setup.POSTGRESQL ? Depth.DEEP : Depth.USUAL).assume();
        launch(setup, 2, null);
        XAResource resource = prepareOneRow();
        awaitReplica();
        cluster.stopReplicating(1);
        resource.commit(xid, false);

        failOver();

        if (setup == Setup.POSTGRESQL) {
            assertAnswers(XA_HEURCOM, () -> recovering().rollback(xid));
        }
        eventually().until(() -> cluster.items(1) == 1);
        assertThat(scan()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    @Tag("usual")
    @Tag("deep")
    void aBranchThatNeverReachedThePromotedNodeIsAnAlarm(Setup setup) throws Exception {
        (setup != Setup.POSTGRESQL ? Depth.DEEP : Depth.USUAL).assume();
        launch(setup, 2, null);
        awaitFinding(1, Finding.SOUND);
        ManagedConnection managed = writeOneRow();
        cluster.stopReplicating(1);
        managed.getXAResource().prepare(xid);
        cluster.server(0).crash();
        assertInDoubt(() -> managed.getXAResource().commit(xid, false));

        cluster.promote(1);
        awaitFinding(1, Finding.TRUE_PRIMARY);

        assertScanListsTheBranch();
        assertAnswers(XA_HEURHAZ, () -> recovering().commit(xid, false));
        recovering().forget(xid);
        assertThat(scan()).isEmpty();
        assertThat(cluster.items(1)).isZero();
    }

    @Test
    @Tag("deep")
    void anOldPrimaryThatComesBackSpeaksForNothing() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        cluster.stopReplicating(1);
        prepareOneRow();
        failOver();
        adapter.stop();
        cluster.server(1).stop();
        cluster.server(0).start();
        restart();

        assertInDoubt(this::scan);
        assertInDoubt(() -> recovering().commit(xid, false));
        assertThat(prepared(0)).isOne();

        cluster.server(1).start();
        awaitState(1, State.SERVING);
        assertAnswers(XA_HEURHAZ, () -> recovering().commit(xid, false));
        eventually().until(() -> prepared(0) == 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @Tag("deep")
    void aCommitAfterAPromotionDoesNotCountOnAnOldPrimaryThatStillRuns(boolean replicated) throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        if (!replicated) {
            cluster.stopReplicating(1);
        }
        XAResource resource = prepareOneRow();
        if (replicated) {
            awaitReplica();
        }
        cluster.promote(1);
        awaitState(1, State.SERVING);

        if (replicated) {
            resource.commit(xid, false);
            assertThat(cluster.items(1)).isOne();
        } else {
            assertAnswers(XA_HEURHAZ, () -> resource.commit(xid, false));
        }
    }

    @Test
    @Tag("deep")
    void workOnAnOldPrimaryThatStillRunsIsRolledBack() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        XAResource resource = writeOneRow().getXAResource();
        cluster.promote(1);
        awaitState(1, State.SERVING);

        assertAnswers(XA_RBROLLBACK, () -> resource.commit(xid, true));

        assertThat(List.of(cluster.items(0), cluster.items(1))).containsExactly(0, 0);
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    @Tag("deep")
    void anOldPrimaryCanStillRejoinWhichFinishesItsCopy(Setup setup) throws Exception {
        launch(setup, 2, null);
        XAResource resource = prepareOneRow();
        awaitReplica();
        failOver();
        cluster.server(0).start();
        awaitState(0, State.STANDBY);

        resource.commit(xid, false);
        assertThat(scan()).isEmpty();
        restart();
        awaitState(0, State.STANDBY);
        recovering().rollback(xid);
        eventually().during(Duration.ofSeconds(3)).until(() -> prepared(0) == 1);
        cluster.follow(0, 1);

        awaitReplicaOf(1, 0);
        assertThat(List.of(prepared(0), cluster.items(0), cluster.items(1))).containsExactly(0, 1, 1);
    }

    @ParameterizedTest
    @CsvSource({"suspended, true", "suspended, false", "drained, true"})
    @Tag("deep")
    void recoveryFollowsAFailoverThatComesWhileNothingIsLent(String how, boolean oldPrimaryIsBack) throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        prepareOneRow();
        awaitReplica();
        restart();
        awaitState(0, State.SERVING);
        if (how.equals("suspended")) {
            pool().configure(Map.of("minBuckets", "0"));
            operations(pool()).suspend();
            operations(pool()).flush();
        } else {
            operations(pool()).drainNode(cluster.name(0));
            operations(pool()).drainNode(cluster.name(1));
        }
        eventually().until(() -> cluster.server(0).sessions("shop") == 0);
        cluster.server(0).crash();
        cluster.promote(1);
        if (oldPrimaryIsBack) {
            cluster.server(0).start();
        }

        eventually().ignoreExceptions().untilAsserted(this::assertScanListsTheBranch);
        recovering().commit(xid, false);

        assertThat(cluster.items(1)).isOne();
    }

    @Test
    @Tag("deep")
    void aTrialBesideThePoolLearnsThatItsFirstNodeIsAnOldPrimaryAndLeavesNoFile() throws Exception {
        launch(Setup.POSTGRESQL, 2, "primary");
        awaitState(0, State.SERVING);
        Map<String, String> properties = new HashMap<>(Pools.given(factory));
        properties.remove("tuningFile");
        properties.put("poolName", "trial");
        JdbcSettings trial = JdbcSettings.parse(properties);
        ServerQuirks server = new ServerQuirks() {
            @Override
            public Optional<Path> dataFolder() {
                return Optional.of(folder.resolve("data"));
            }
        };
        Pools.startTrial(trial, server, "cluster").close();

        failOver();

        assertThatThrownBy(() -> Pools.startTrial(trial, server, "cluster"))
                .hasMessageEndingWith("<" + TrialProtocol.LEFT_FIRST_NODE + ">) ");
        assertThat(folder.resolve("data")).doesNotExist();
    }

    @Test
    @Tag("deep")
    void aScanThatAFailoverOvertakesFails() throws Exception {
        launch(Setup.POSTGRESQL, 2, null);
        factory.setNodes(cluster.name(1) + "," + cluster.name(0));
        factory.setXaDataSourceClass(MisbehavingXaDataSource.class.getName());
        XAResource resource = prepareOneRow();
        awaitReplica();
        cluster.stopReplicating(1);
        resource.commit(xid, false);
        restart();
        awaitState(1, State.SERVING);
        Thread scanner = Thread.currentThread();
        AtomicInteger lists = new AtomicInteger();
        MisbehavingXaDataSource.REPLACED.put("recover", list -> {
            if (Thread.currentThread() == scanner && lists.incrementAndGet() == 2) {
                cluster.promote(1);
                awaitFinding(0, Finding.TRUE_PRIMARY);
            }
            return list.call();
        });

        try {
            assertInDoubt(this::scan);
        } finally {
            MisbehavingXaDataSource.REPLACED.clear();
        }

        assertScanListsTheBranch();
    }
}
