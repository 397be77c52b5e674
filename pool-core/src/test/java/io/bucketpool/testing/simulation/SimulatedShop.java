package io.bucketpool.testing.simulation;

import io.bucketpool.BorrowException;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.Lease;
import io.bucketpool.TestPools;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** An application in simulated time, whose endpoints share one way of borrowing. */
public abstract class SimulatedShop extends SimulatedPool {
    /** An endpoint, or any other work. */
    public interface Work {
        void run() throws BorrowException, InterruptedException;
    }

    /** What became of some requests. Times are in milliseconds. */
    public static final class Requests {
        public final List<Long> took = new ArrayList<>();
        public final List<Exception> failures = new ArrayList<>();
        public boolean stopped;

        public long worst() {
            return took.stream().mapToLong(Long::longValue).max().orElseThrow();
        }
    }

    @Override
    public void start(String settings) {
        start(settings, new OneDatabase(database));
    }

    public void start(String settings, DatabaseConnector<Link> connector) {
        pool = TestPools.start("test", Changes.settings("maxPoolSize=16 " + settings), connector, time);
        time.settle();
    }

    public void order(long millis) throws BorrowException, InterruptedException {
        query(millis, () -> {});
    }

    /** Its time is not known until it has the connection. */
    public void order(LongSupplier millis) throws BorrowException, InterruptedException {
        query(0, () -> time.sleep(millis.getAsLong()));
    }

    public void login(long millis) throws BorrowException, InterruptedException {
        query(millis, () -> {});
    }

    public void report(long millis) throws BorrowException, InterruptedException {
        query(millis, () -> {});
    }

    /** Borrows, runs a statement, and does the rest before it returns the connection. */
    public void query(long millis, Work rest) throws BorrowException, InterruptedException {
        try (Lease<Link> lease = pool.borrow()) {
            Link link = lease.connection();
            use(link);
            try {
                time.sleep(millis);
                use(link);
                rest.run();
            } finally {
                link.user = DatabaseConnector.UNUSED;
            }
        }
    }

    public void use(Link link) {
        link.user = Thread.currentThread().getId();
        link.lastCall = time.nanos();
    }

    /** Borrows so many times, each inside the last. */
    public void nest(int depth) throws BorrowException, InterruptedException {
        if (depth > 0) {
            query(2, () -> nest(depth - 1));
        }
    }

    /** Starts so many requests at once. */
    public Requests burst(int count, Work work) {
        Requests requests = new Requests();
        IntStream.range(0, count).forEach(i -> send(requests, work));
        time.settle();
        return requests;
    }

    /** Starts a thread that serves these requests one after another, with a pause between them. */
    public Requests inTurn(long pauseMillis, Work... works) {
        Requests requests = new Requests();
        time.execute(() -> {
            for (Work work : works) {
                serve(requests, work);
                time.sleep(pauseMillis);
            }
        });
        return requests;
    }

    /** Starts a request at each interval, until they are stopped. */
    public Requests every(long millis, Work work) {
        Requests requests = new Requests();
        time.execute(() -> {
            while (!requests.stopped) {
                send(requests, work);
                time.sleep(millis);
            }
        });
        return requests;
    }

    /** Starts threads that each repeat the work, until they are stopped. */
    public Requests loop(int threads, Work work) {
        Requests requests = new Requests();
        for (int i = 0; i < threads; i++) {
            time.execute(() -> {
                while (!requests.stopped) {
                    serve(requests, work);
                }
            });
        }
        return requests;
    }

    public CallerSnapshot caller(String method) {
        return pool.snapshot().callers().callers().stream()
                .filter(caller -> caller.frames().contains(SimulatedShop.class.getName() + "." + method))
                .findFirst()
                .orElseThrow();
    }

    private void send(Requests requests, Work work) {
        time.execute(() -> serve(requests, work));
    }

    private void serve(Requests requests, Work work) {
        long began = time.millis();
        try {
            work.run();
            requests.took.add(time.millis() - began);
        } catch (BorrowException | InterruptedException e) {
            requests.failures.add(e);
        }
    }
}
