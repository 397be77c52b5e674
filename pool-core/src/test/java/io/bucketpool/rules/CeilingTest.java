package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.TestPools;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.jmx.PoolMBeans;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.LogCapture;
import io.bucketpool.testing.simulation.FakeCluster;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.lang.management.ManagementFactory;
import java.util.List;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every view shows the number of connections that borrowers can really get. */
@Tag("rules")
class CeilingTest extends SimulatedPool {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    private static final String NAME = "io.bucketpool:type=Pool,name=test";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            maxPoolSize=20 connectionLimit=20                | 1 | 20 | maxPoolSize
            maxPoolSize=40 connectionLimit=20                | 1 | 20 | connectionLimit
            maxPoolSize=20 connectionLimit=20                | 3 | 17 | connectionLimit
            maxPoolSize=20 bucketSize=8 connectionLimit=22   | 1 | 22 | connectionLimit
            maxPoolSize=40 sharedLimit=12                    | 1 | 12 | sharedLimit
            maxPoolSize=40 sharedLimit=12 connectionLimit=10 | 1 | 9  | connectionLimit
            """)
    void everyViewShowsWhatCanBeLent(String settings, int nodes, int most, String limitedBy) throws Exception {
        pool = TestPools.start(
                "test", Changes.settings(settings), new FakeCluster(time, nodes, Cluster.Wanted.PRIMARY), time);
        borrowers(50, 0);
        time.sleep(10_000);

        assertThat(pool.snapshot().inUse()).isEqualTo(most);
        assertThat(pool.snapshot().effectiveMaxPoolSize()).isEqualTo(most);
        assertThat(pool.snapshot().limitedBy()).isEqualTo(limitedBy);
        assertThat(new PoolMetrics(pool).values().entrySet())
                .filteredOn(series -> series.getKey().name().equals("db.client.connection.max"))
                .extracting(series -> series.getValue().getAsDouble())
                .containsExactly((double) most);
        try (PoolMBeans mbeans = PoolMBeans.register(pool)) {
            assertThat(SERVER.getAttribute(new ObjectName(NAME), "EffectiveMaxPoolSize"))
                    .isEqualTo(most);
            assertThat(SERVER.getAttribute(new ObjectName(NAME), "LimitedBy")).isEqualTo(limitedBy);
        }
        assertThatThrownBy(pool::borrow).hasMessageContaining("(" + most + " of " + most + " in use");
    }

    @Test
    void aRiseThatALimitDefeatsSaysSoAndItsAdviceWorks() throws Exception {
        database.reserved = 1;
        start("maxPoolSize=20 connectionLimit=21");
        String advice = "To reach 40, raise connectionLimit from 21 to 41, of which the pool keeps 1 for itself.";

        try (LogCapture log = new LogCapture()) {
            assertThat(call("preview", "maxPoolSize=40"))
                    .endsWith("The maximum would stay at 20 connections, so nothing would change for borrowers. "
                            + advice);
            assertThat(call("configure", "maxPoolSize=40"))
                    .isEqualTo(
                            "Applied maxPoolSize=40. The maximum stays at 20 connections, so nothing changes for borrowers. "
                                    + advice);
            assertThat(log.warnings()).singleElement().asString().endsWith(advice);
        }
        assertThat(call("preview", "connectionLimit=31")).contains("would be 30 connections", "from 31 to 41");
        assertThat(call("configure", "connectionLimit=41")).endsWith("The maximum is 40 connections, in buckets of 8.");
        assertThat(borrow(40)).hasSize(40);
        assertThat(call("preview", "connectionLimit=0"))
                .contains("would stay at 40")
                .endsWith("For more, raise maxPoolSize.");
    }

    @Test
    void aLowerSharedLimitOfAnotherMemberIsTheCeiling() throws Exception {
        FakeCluster own = new FakeCluster(time, 1, Cluster.Wanted.PRIMARY);
        FakeCluster other = new FakeCluster(time, own.servers, Cluster.Wanted.PRIMARY);
        TestPools.start("other", Changes.settings("sharedLimit=12"), other, time);
        pool = TestPools.start("test", Changes.settings("sharedLimit=20"), own, time);
        time.sleep(3_000);

        assertThat(pool.snapshot().effectiveMaxPoolSize()).isEqualTo(12);
        assertThat(call("preview", "sharedLimit=32")).contains("would stay at 12", "to at least 32 on every member");
    }

    @ParameterizedTest
    @CsvSource({"maxPoolSize=20", "maxPoolSize=40 connectionLimit=20"})
    void withNoBorrowTimeoutBorrowersWaitForConnectsButNeverForEachOther(String size) {
        database.connectMillis = 200;
        start(size + " minBuckets=0 borrowTimeoutMillis=0");
        List<Borrower> crowd = borrowers(21, 0);
        time.sleep(1_000);

        assertThat(crowd).filteredOn(borrower -> borrower.lease != null).hasSize(20);
        assertThat(crowd).filteredOn(borrower -> borrower.failure != null).hasSize(1);
        Borrower late = borrower();
        assertThat(late.failure).hasMessageContaining("20 of 20 in use");
        assertThat(late.waited).isZero();
    }

    @Test
    void withNoBorrowTimeoutAConnectThatHangsIsWaitedForOnlySoLong() {
        database.connectMillis = FakeConnector.HANG;
        start("borrowTimeoutMillis=0 connectTimeoutMillis=2s");
        Borrower borrower = borrower();
        time.sleep(3_000);

        assertThat(borrower.waited).isEqualTo(2_000);
    }

    private String call(String operation, String changes) throws Exception {
        try (PoolMBeans mbeans = PoolMBeans.register(pool)) {
            return (String) SERVER.invoke(
                    new ObjectName(NAME), operation, new Object[] {changes}, new String[] {String.class.getName()});
        }
    }
}
