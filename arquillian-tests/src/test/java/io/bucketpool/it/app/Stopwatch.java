package io.bucketpool.it.app;

import jakarta.enterprise.concurrent.ManagedThreadFactory;
import jakarta.transaction.UserTransaction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.sql.DataSource;

/** Repeats one kind of work on the server's own threads, for the benchmark. */
public final class Stopwatch {
    public enum Work {
        BORROW,
        QUERY,
        TRANSACTION
    }

    private final DataSource source;
    private final Work work;
    private volatile boolean stopped;

    Stopwatch(DataSource source, Work work) {
        this.source = source;
        this.work = work;
    }

    long perSecond(int threads, long millis) throws Exception {
        ManagedThreadFactory factory = Jndi.lookUp("java:comp/DefaultManagedThreadFactory");
        List<FutureTask<Long>> workers = new ArrayList<>();
        long start = System.nanoTime();
        while (workers.size() < threads) {
            FutureTask<Long> worker = new FutureTask<>(this::repeat);
            factory.newThread(worker).start();
            workers.add(worker);
        }
        Thread.sleep(millis);
        stopped = true;
        long done = 0;
        for (FutureTask<Long> worker : workers) {
            done += worker.get();
        }
        return done * 1_000_000_000 / (System.nanoTime() - start);
    }

    private long repeat() throws Exception {
        UserTransaction transaction = Jndi.transaction();
        long done = 0;
        for (; !stopped; done++) {
            switch (work) {
                case BORROW -> source.getConnection().close();
                case QUERY -> Notes.query(source, "SELECT 1");
                case TRANSACTION -> {
                    transaction.begin();
                    Notes.query(source, "SELECT 1");
                    transaction.commit();
                }
            }
        }
        return done;
    }
}
