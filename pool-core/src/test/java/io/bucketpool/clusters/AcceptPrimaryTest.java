package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.clusters.FakeReplication.Kind.MARIADB;
import static io.bucketpool.clusters.FakeReplication.Kind.MARIADB_STOCK;
import static io.bucketpool.clusters.FakeReplication.Kind.POSTGRESQL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.clusters.FakeReplication.Kind;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Where borrowers wait until an operator names the true primary. */
@Tag("rules")
class AcceptPrimaryTest extends SimulatedReplication {

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL", "NO_GTIDS"})
    void whereHistoriesDoNotShowWhichCameLaterBorrowersWaitEvenThroughACutUntilOneIsAccepted(Kind kind) {
        hasTuningFile = true;
        replicate(kind);
        failOver();
        second.write();
        first.restart();
        startPool();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        assertThatThrownBy(pool::borrow)
                .hasMessageContaining("a is standing by as a primary (nothing shows that it came later")
                .hasMessageContaining("with the grant MONITOR");
        cut(second);
        startPool();
        assertThat(writesOver(10_000)).isEqualTo(NOWHERE);
        heal(second);
        time.sleep(1_000);

        assertThat(operations(pool).acceptPrimary("b")).isEqualTo("Accepted node b as the true primary");
        assertThat(writesOver(500)).isEqualTo("b");
        startPool();
        assertThat(writesOver(500)).isEqualTo("b");
    }

    @ParameterizedTest
    @EnumSource(names = "NO_GTIDS.*", mode = EnumSource.Mode.MATCH_NONE)
    void aPrimaryThatWasRestoredFromABackupServesOnceItIsAcceptedThoughAnotherHasMore(Kind kind) {
        running(kind);
        failOver();
        assertThat(writesOver(2_000)).isEqualTo("b");
        first.restoreFromBackup();
        time.sleep(6_000);

        operations(pool).acceptPrimary("a");
        assertThat(writesOver(15_000)).isEqualTo("a");
        startPool();
        assertThat(writesOver(5_000)).isEqualTo("a");
    }

    @Test
    void aPrimaryThatComesBackWithLessOrAsAnotherClusterIsNotBelieved() {
        running(MARIADB);
        first.restoreFromBackup();
        assertThat(writesOver(15_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("as after a restore");
        operations(pool).acceptPrimary("a");
        assertThat(writesOver(500)).isEqualTo("a");

        closePool();
        hasTuningFile = false;
        replicate(POSTGRESQL);
        startPool();
        first.system = "upgraded";
        first.restart();
        assertThat(writesOver(15_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("as after an upgrade");
    }

    @Test
    void aPrimaryThatItselfReplicatesServesOnceItIsAcceptedAndAfterARestart() {
        running(MARIADB);
        first.follow(third);
        first.fence(false);
        time.sleep(600);
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);
        assertThat(pool.snapshot().nodes().get(0).reason()).contains("replicates from another server");

        operations(pool).acceptPrimary("a");
        assertThat(writesOver(500)).isEqualTo("a");
        startPool();
        assertThat(writesOver(500)).isEqualTo("a");
    }

    @Test
    void aNodeThatIsUnknownDownOrReadOnlyIsNotAccepted() {
        running(POSTGRESQL);
        c.crash();
        time.sleep(1_000);

        assertThatThrownBy(() -> operations(pool).acceptPrimary("d")).hasMessageContaining("has no node d");
        assertThatThrownBy(() -> operations(pool).acceptPrimary("b"))
                .hasMessage("Node b cannot be the primary: it is read-only");
        assertThatThrownBy(() -> operations(pool).acceptPrimary("c")).hasMessageContaining("it is down");
        assertThat(write()).isEqualTo("a");
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MARIADB_STOCK", "NO_GTIDS"})
    void aPrimaryThatReplicatesFromOutsideWhenThePoolStartsLeavesNoWriteOnItsReplicas(Kind kind) {
        replicate(kind);
        first.follow(unlisted("outside", kind));
        first.fence(false);
        startPool();
        assertThat(writesOver(5_000)).isEqualTo(NOWHERE);

        operations(pool).acceptPrimary("a");
        assertThat(writesOver(1_000)).isEqualTo("a");
    }

    @Test
    void thePrimarysLeaveToReplicateEndsWhenItsSourceIsTakenAway() {
        running(MARIADB_STOCK);
        first.follow(unlisted("outside", MARIADB_STOCK));
        time.sleep(1_000);
        operations(pool).acceptPrimary("a");
        first.reset();
        assertThat(writesOver(2_000)).isEqualTo("a");
        second.promote();
        first.follow(second);
        time.sleep(600);

        assertThat(writesOver(3_000)).isEqualTo("b");
    }
}
