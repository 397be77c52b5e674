package io.bucketpool.jdbc.clusters;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.NodeSnapshot.Finding;
import io.bucketpool.testing.Depth;
import io.bucketpool.testing.Galera;
import io.bucketpool.testing.jdbc.Load;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.SQLException;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A pool with nothing set, before a real Galera cluster. */
class GaleraTest extends ClusterFixture {
    @Test
    void theHealthyMembersAllServeAndOneThatIsCutOffOrTakenOutDoesNot() throws Exception {
        Galera galera = launch(Depth.USUAL, () -> new Galera(3));
        shop.open();
        awaitReadsOn(0, 1, 2);
        assertThat(nodesThatWrite()).containsExactly(0, 1, 2);
        assertThat(shop.node(0).finding()).isEqualTo(Finding.EQUAL);

        AtomicInteger number = new AtomicInteger();
        try (Load load = new Load(
                shop.pool(),
                4,
                10,
                handle -> Sql.execute(handle, "INSERT INTO item VALUES (" + number.incrementAndGet() + ")"))) {
            load.awaitMore(20);
            galera.cutOff(0);
            awaitFinding(0, Finding.CUT_OFF);
            load.awaitMore(100);
            long failed = load.failedWork.get();

            load.awaitMore(100);
            assertThat(nodesThatWrite()).containsExactly(1, 2);
            assertThat(load.failedWork).hasValue(failed);
            assertThat(load.failedBorrows).hasValue(0);
        }
        shop.restart();
        awaitReadsOn(1, 2);
        galera.reunite(0);
        awaitReadsOn(0, 1, 2);

        galera.execute(2, "SET GLOBAL wsrep_reject_queries = ALL");
        awaitFinding(2, Finding.CUT_OFF);
        assertThat(nodesThatWrite()).containsExactly(0, 1);
    }

    /** Writes to several members can fail each other at their commit, so some applications want one. */
    @Test
    void withNodeRolePrimaryWritesStayOnOneMemberAndLeaveItWhenItIsCutOff() throws Exception {
        Galera galera = launch(Depth.DEEP, () -> new Galera(3));
        shop.open("nodeRole", "primary");
        var first = nodesThatWrite();
        assertThat(first).hasSize(1);
        int member = first.iterator().next();

        galera.cutOff(member);
        awaitFinding(member, Finding.CUT_OFF);

        patiently()
                .ignoreExceptionsInstanceOf(SQLException.class)
                .untilAsserted(() -> assertThat(nodesThatWrite()).hasSize(1).doesNotContain(member));
    }
}
