package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.Jndi;
import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.Patience;
import io.bucketpool.it.app.PoolControls;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

public class TuningIT extends InServer {
    @Test
    void twoHundredRandomChangesFailNoRequestOfTwentyFourThreads() throws Exception {
        PoolControls pool = PoolControls.of("churn");
        AtomicBoolean running = new AtomicBoolean(true);
        Semaphore served = new Semaphore(0);
        List<Future<Integer>> clients = new ArrayList<>();
        for (int i = 0; i < 24; i++) {
            boolean inTransactions = i % 2 == 0;
            clients.add(start(() -> queryWhile(running, inTransactions, served)));
        }

        try {
            Random random = new Random(2);
            for (int i = 0; i < 200; i++) {
                changeOneSetting(pool, random);
                served.drainPermits();
                assertThat(served.tryAcquire(48, Patience.SECONDS, SECONDS)).isTrue();
            }
        } finally {
            running.set(false);
            // A client ends at its first failure, which surfaces here.
            for (Future<Integer> client : clients) {
                assertThat(client.get(Patience.SECONDS, SECONDS)).isPositive();
            }
        }

        assertThat(pool.count("InUse")).isZero();
        eventually().until(() -> Notes.sessions(witness, "churn") == pool.count("Open"));
    }

    @Test
    void eightBucketsWithOneLongTransactionEachShrinkToOneOnlyAtDefragment() throws Exception {
        PoolControls pool = PoolControls.of("held");
        pool.call(
                "configure",
                "minBuckets=1, autoPromote=false, autoDefragment=false, reclaimThresholdPercent=0,"
                        + " reclaimDelayMillis=200, sweepIntervalMillis=20");
        CountDownLatch carryOn = new CountDownLatch(1);
        List<Future<Void>> borrowers;
        try {
            borrowers = holdOneInEachOfEightBuckets(carryOn);
            assertThat(pool.ofEachBucket("InUse")).hasSize(8).containsOnly(1);
            assertThat(pool.ofEachBucket("Size")).containsOnly(10);

            eventually()
                    .during(Duration.ofSeconds(2))
                    .until(() -> pool.count("ActiveBuckets") == 8 && pool.count("Open") == 80);
            assertThat(Notes.sessions(witness, "held")).isEqualTo(80);

            pool.call("defragment");

            eventually()
                    .ignoreExceptions()
                    .until(() -> pool.ofEachBucket("InUse").equals(List.of(8)));
            eventually().until(() -> Notes.sessions(witness, "held") == 10 && pool.count("Open") == 10);
            assertThat(pool.count("ActiveBuckets")).isOne();
            assertThat(pool.count("ReclaimedBuckets")).isZero();
            assertThat(Notes.count(Jndi.pool("held"), "long")).isZero();
        } finally {
            carryOn.countDown();
        }

        for (Future<Void> borrower : borrowers) {
            borrower.get(Patience.SECONDS, SECONDS);
        }
        assertThat(Notes.count(Jndi.pool("held"), "long")).isEqualTo(16);
    }

    private int queryWhile(AtomicBoolean running, boolean inTransactions, Semaphore served) throws Exception {
        int requests = 0;
        while (running.get()) {
            String number = String.valueOf(++requests);
            if (inTransactions) {
                transaction.begin();
            }
            assertThat(Notes.query(Jndi.pool("churn"), "SELECT ? FROM pg_sleep(0.001)", number))
                    .isEqualTo(number);
            if (inTransactions) {
                transaction.commit();
            }
            served.release();
        }
        return requests;
    }

    private static void changeOneSetting(PoolControls pool, Random random) throws Exception {
        switch (random.nextInt(4)) {
            case 0 -> change(pool, "BucketSize", random.nextInt(2, 13));
            case 1 -> change(pool, "BucketCount", random.nextInt(1, 7));
            case 2 -> change(pool, "ReclaimThresholdPercent", random.nextInt(0, 101));
            default -> change(pool, "ReclaimWindowPercent", random.nextInt(1, 101));
        }
    }

    private static void change(PoolControls pool, String setting, int value) throws Exception {
        pool.set(setting, value);
        assertThat(pool.get(setting)).isEqualTo(value);
    }

    /** Filling the rest of each borrower's bucket sends the next borrower to a new one. */
    private List<Future<Void>> holdOneInEachOfEightBuckets(CountDownLatch carryOn) throws Exception {
        List<Future<Void>> borrowers = new ArrayList<>();
        List<Connection> fillers = new ArrayList<>();
        Semaphore holding = new Semaphore(0);
        try {
            for (int bucket = 0; bucket < 8; bucket++) {
                borrowers.add(start(() -> writeBeforeAndAfter(holding, carryOn)));
                assertThat(holding.tryAcquire(Patience.SECONDS, SECONDS)).isTrue();
                for (int i = 0; i < 9; i++) {
                    fillers.add(Jndi.pool("held").getConnection());
                }
            }
        } finally {
            for (Connection filler : fillers) {
                filler.close();
            }
        }
        return borrowers;
    }

    private Void writeBeforeAndAfter(Semaphore holding, CountDownLatch carryOn) throws Exception {
        transaction.begin();
        try (Connection connection = Jndi.pool("held").getConnection()) {
            Notes.add(connection, "long");
            String before = Notes.transaction(connection);
            holding.release();
            carryOn.await();
            assertThat(Notes.transaction(connection)).isEqualTo(before);
            Notes.add(connection, "long");
        }
        transaction.commit();
        return null;
    }
}
