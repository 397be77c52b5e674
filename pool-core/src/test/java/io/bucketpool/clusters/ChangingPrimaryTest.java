package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.internal.settings.Cluster.Wanted;
import io.bucketpool.internal.spi.Departure;
import io.bucketpool.internal.spi.History;
import io.bucketpool.internal.spi.NodeReport;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** No change to {@code nodesFile} sends a write astray, or loses sight of an XA branch. */
@Tag("rules")
class ChangingPrimaryTest extends SimulatedReplication {
    /** As users have it stored, so never to be changed. */
    private static final String WITH_BRANCHES = """
            # Which node is the true primary. Bucketpool writes this file.
            format=1
            pool=test
            mayHoldBranches=a,c
            onlyReplicas=false
            end=true
            """;

    @ParameterizedTest
    @EnumSource
    void aPrimaryThatHasLeftServesUntilItsSuccessorIsPromoted(Kind kind) {
        list("a b c");
        running(kind);
        list("b c");
        assertThat(writesOver(10_000)).isEqualTo("a");

        first.fence(true);
        writesOver(3_000);
        first.fence(false);
        assertThat(writesOver(3_000)).isEqualTo("a");

        failOver();
        assertThat(writesOver(4_000)).isEqualTo("b");
        assertThat(names()).isEqualTo("b c");
    }

    @ParameterizedTest
    @EnumSource
    void anOldPrimaryIsNotTrustedForBeingTheOnlyOneListed(Kind kind) {
        list("a b c");
        running(kind);
        failOver();
        assertThat(writesOver(4_000)).isEqualTo("b");
        list("b c");
        writesOver(5_000);
        first.restart();

        list("a");
        assertThat(writesOver(10_000)).isEqualTo("b");
        startPool();
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        startPool();
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);

        operations(pool).acceptPrimary("a");
        assertThat(writesOver(1_000)).isEqualTo("a");
    }

    @Test
    void aLaterTimelineStillCountsWhenItsNodeHasLeft() {
        replicate(Kind.POSTGRESQL);
        failOver();
        third.rejoin(second);
        first.restart();
        list("a c");
        startPool();
        writesOver(1_000);

        list("a");

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        assertThat(names()).isEqualTo("a");
    }

    @Test
    void nodesThatAreAddedTogetherAreAllHeardBeforeOneIsTrusted() {
        replicate(Kind.POSTGRESQL);
        failOver();
        first.restart();
        settings = "connectTimeoutMillis=5s";
        list("c");
        startPool();
        b.loginMillis = 1_500;

        list("a b");

        assertThat(writesOver(10_000)).isEqualTo("b");
    }

    @Test
    void aBackupIsNoPromotionThoughThePrimaryIsOutOfSight() {
        list("a b");
        running(Kind.MARIADB_STOCK);
        list("b");
        startPool();
        writesOver(2_000);

        // The pool has no grant by which to tell it from a replica that has been reset.
        second.stopReplicating();

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
    }

    @Test
    void droppingOneOfTwoClaimantsSettlesNothingEvenOverARestart() {
        hasTuningFile = true;
        replicate(Kind.NO_GTIDS);
        second.promote();
        list("a b");
        startPool();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);

        cut(second);
        list("a");
        assertThat(writesOver(15_000)).isEqualTo(NOWHERE);
        startPool();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);

        operations(pool).acceptPrimary("a");
        assertThat(writesOver(1_000)).isEqualTo("a");
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "POSTGRESQL")
    void aRestoredCopyDoesNotSucceedAPrimaryThatIsOnlyOffTheList(Kind kind) {
        list("a");
        running(kind);
        closePool();
        third.catchUp();
        third.promote();
        first.write();

        list("c");
        startPool();

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aWritableCopyOnTheSameTimelineWaitsForAnOperator(boolean poolRestarts) {
        list("a");
        running(Kind.POSTGRESQL);
        third.reset();
        third.restart();
        first.write();
        a.crash();

        list("c");
        if (poolRestarts) {
            startPool();
        }

        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        assertThat(node("c").finding()).isEqualTo(NodeSnapshot.Finding.DISPUTED);
        operations(pool).acceptPrimary("c");
        assertThat(writesOver(1_000)).isEqualTo("c");
    }

    @Test
    void aFailoverIsFollowedWhileTheFileHoldsAnErrorsText() {
        list("a b");
        running(Kind.POSTGRESQL);
        c.down = true;
        list("c1 c2");
        assertThat(writesOver(10_000)).isEqualTo("a");

        failOver();

        assertThat(writesOver(4_000)).isEqualTo("b");
    }

    @Test
    void aStartIsRefusedIfTheLimitHasNoRoomForTheStoredNodes() throws IOException {
        isXa = true;
        hasTuningFile = true;
        settings = "connectionLimit=4";
        Files.writeString(folder.resolve("tuning.nodes"), WITH_BRANCHES);
        replicate(Kind.POSTGRESQL);
        list("b");

        assertThatThrownBy(this::startPool).hasMessageContainingAll("at least 5", "have left nodesFile");
    }

    @Test
    void aSecondEqualIsRefusedUnderASharedLimitButMayTakeThePlaceOfTheFirst() {
        prepare(Wanted.AUTO);
        cluster.servers.forEach(server -> server.says = () -> new NodeReport(
                server.id, 0, "g", false, NodeReport.Source.NONE, false, true, 0, History.UNTOLD, -1, ""));
        settings = "sharedLimit=8 borrowTimeoutMillis=2s";
        list("a");
        startPool();
        load(4);

        list("a b");
        assertThat(sharesOver(10_000)).containsOnlyKeys("a");
        assertThat(pool.snapshot().nodesProblem()).contains("one server must keep the count");

        list("b");
        time.sleep(6_000);
        assertThat(names()).isEqualTo("b");
        assertThat(failed).isZero();
    }

    @Test
    void anXaPoolKeepsANodeUntilRecoveryLetsItGoEvenOverARestart() {
        isXa = true;
        list("a b");
        running(Kind.POSTGRESQL);
        list("a");
        time.sleep(10_000);
        Departure outdated = departure();
        list("a b");
        time.sleep(5_000);
        list("a");
        time.sleep(5_000);
        outdated.keepBecause("");
        time.sleep(5_000);
        assertThat(names()).isEqualTo("a b");

        startPool();
        departure().keepBecause("it holds one");
        assertThat(node("b").reason()).isEqualTo("it has left nodesFile, and stays since it holds one");
        departure().keepBecause("");
        time.sleep(1_000);
        assertThat(names()).isEqualTo("a");

        startPool();
        assertThat(names()).isEqualTo("a");
    }

    @Test
    void anXaPoolKeepsNoNodeThatItNeverReached() {
        isXa = true;
        list("a");
        running(Kind.POSTGRESQL);
        b.down = true;
        list("a b");
        time.sleep(10_000);
        startPool();

        list("a");
        time.sleep(5_000);

        assertThat(names()).isEqualTo("a");
    }

    @Test
    void aStoredNodeThatMayHoldABranchIsKeptAndDoesNotServe() throws IOException {
        isXa = true;
        hasTuningFile = true;
        role = Wanted.ANY;
        Files.writeString(folder.resolve("tuning.nodes"), WITH_BRANCHES);
        replicate(Kind.POSTGRESQL);
        list("b");

        startPool();

        assertThat(states()).isEqualTo("SERVING DRAINED DRAINED");
        assertThat(cluster.pool.findings().departures).map(kept -> kept.node).containsExactly("a", "c");
    }

    private Departure departure() {
        List<Departure> all = cluster.pool.findings().departures;
        assertThat(all).hasSize(1);
        return all.get(0);
    }
}
