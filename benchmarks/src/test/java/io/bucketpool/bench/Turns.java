package io.bucketpool.bench;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;

/**
 * Threads that repeat one request on one pool, in a JVM of their own. The differences between pools are small beside the
 * machine's drift, so once the JVMs of a round are warm, they take short turns.
 */
final class Turns {
    /** The rate a second, once a new JVM has had its load for four seconds. */
    static final String COLD = "cold";

    static final String WARM = "warm";

    private static final long COLD_FROM_MILLIS = 4_000;
    private static final long COLD_MILLIS = 1_500;
    private static final long SETTLE_MILLIS = 100;
    private static final long TURN_MILLIS = 400;
    private static final long PATIENCE_SECONDS = 3;
    private static final int TURNS = 5;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final int threadCount;
    private final Traffic.Work request;

    interface Setup<S> {
        /** Runs in the parent, and gives what starts the subject's pool in its fork. */
        Fork.Job<Turns> of(S subject);
    }

    /** The first request is not timed, since some pools connect when they are made, and others only then. */
    Turns(int threadCount, Traffic.Work request) throws SQLException {
        request.run();
        this.threadCount = threadCount;
        this.request = request;
    }

    /**
     * @param warmUps the turns of a second that follow the cold figure. Their pauses let a busy JVM's compiler catch up, and
     *     show it what a pool does after a pause, which would otherwise undo its work in the first turn that counts.
     */
    static <S> Rounds<S> measure(List<S> subjects, int warmUps, Setup<S> setup) throws Exception {
        return Rounds.together(subjects, order -> {
            Map<S, Fork<Turns>> forks = new HashMap<>();
            Map<S, Map<String, Double>> figures = new HashMap<>();
            try {
                for (S subject : order) {
                    Fork<Turns> fork = new Fork<>(setup.of(subject));
                    forks.put(subject, fork);
                    double cold = fork.ask(turns -> turns.perSecond(COLD_FROM_MILLIS, COLD_MILLIS));
                    figures.put(subject, new HashMap<>(Map.of(COLD, cold)));
                }
                for (int turn = 0; turn < warmUps; turn++) {
                    for (S subject : order) {
                        forks.get(subject).ask(turns -> turns.perSecond(0, SECONDS.toMillis(1)));
                    }
                }
                for (int turn = 0; turn < TURNS; turn++) {
                    for (S subject : order) {
                        double rate = forks.get(subject).ask(turns -> turns.perSecond(SETTLE_MILLIS, TURN_MILLIS));
                        figures.get(subject).merge(WARM, rate / TURNS, Double::sum);
                    }
                }
                return figures;
            } finally {
                for (Fork<Turns> fork : forks.values()) {
                    fork.close();
                }
            }
        });
    }

    private double perSecond(long settleMillis, long millis) throws Exception {
        LongAdder done = new LongAdder();
        AtomicBoolean running = new AtomicBoolean(true);
        List<Future<?>> clients = new ArrayList<>();
        while (clients.size() < threadCount) {
            clients.add(threads.submit(() -> repeat(running, done)));
        }
        Thread.sleep(settleMillis);
        long before = done.sum();
        long start = System.nanoTime();
        Thread.sleep(millis);
        double rate = (done.sum() - before) * 1e9 / (System.nanoTime() - start);
        running.set(false);
        for (Future<?> client : clients) {
            try {
                client.get(PATIENCE_SECONDS, SECONDS);
            } catch (TimeoutException stuck) {
                // Agroal sometimes leaves its last waiter asleep beside a free connection.
                System.err.println("A request was still waiting when its turn had ended, and is interrupted");
                client.cancel(true);
            }
        }
        return rate;
    }

    private Void repeat(AtomicBoolean running, LongAdder done) throws SQLException {
        for (; running.get(); done.increment()) {
            request.run();
        }
        return null;
    }
}
