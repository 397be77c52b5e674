package io.bucketpool.bench;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Requests that arrive on a schedule at a server with 200 threads, whether or not the earlier ones have been served. All times
 * are seconds from the start of the schedule.
 */
final class Traffic {
    private static final int THREADS = 200;
    private static final long NANOS_TO_WRITE_THE_SCHEDULE = 300_000_000;

    private final ScheduledThreadPoolExecutor threads = new ScheduledThreadPoolExecutor(THREADS);
    private final Queue<Request> all = new ConcurrentLinkedQueue<>();
    private final AtomicBoolean explained = new AtomicBoolean();
    private final Random random;
    private final long start;
    private volatile boolean over;

    interface Work {
        void run() throws SQLException;
    }

    /** The same seed gives the same schedule. */
    Traffic(long seed) {
        random = new Random(seed);
        threads.prestartAllCoreThreads();
        start = System.nanoTime() + NANOS_TO_WRITE_THE_SCHEDULE;
    }

    double now() {
        return (System.nanoTime() - start) / 1e9;
    }

    void sleepUntil(double time) throws InterruptedException {
        NANOSECONDS.sleep(nanosUntil(time));
    }

    Requests steady(double perSecond, double until, Work endpoint) {
        return steady(perSecond, until, List.of(endpoint));
    }

    /** Arrivals are independent of each other, as users' are, and each goes to any of the endpoints. */
    Requests steady(double perSecond, double until, List<Work> endpoints) {
        List<Request> requests = new ArrayList<>();
        for (double due = gap(perSecond); due < until; due += gap(perSecond)) {
            requests.add(schedule(due, endpoints.get(random.nextInt(endpoints.size()))));
        }
        return new Requests(requests);
    }

    Requests atOnce(int count, double due, Work endpoint) {
        List<Request> requests = new ArrayList<>();
        while (requests.size() < count) {
            requests.add(schedule(due, endpoint));
        }
        return new Requests(requests);
    }

    /** Threads that each begin a request as soon as their last has ended. */
    Requests backToBack(int count, double until, Work endpoint) {
        Queue<Request> requests = new ConcurrentLinkedQueue<>();
        for (int i = 0; i < count; i++) {
            at(0, () -> {
                while (now() < until && !over) {
                    Request request = request(now());
                    requests.add(request);
                    serve(request, endpoint);
                }
            });
        }
        return new Requests(requests);
    }

    /** Waits for every request, but not past the deadline. Those that have not ended by then stay unfinished. */
    void finish(double deadline) throws InterruptedException {
        threads.shutdown();
        threads.awaitTermination(nanosUntil(deadline), NANOSECONDS);
        over = true;
        double now = now();
        all.forEach(request -> request.end(Request.Outcome.UNFINISHED, now));
    }

    /** Interrupts what is left, so that it cannot weigh on the next measurement. */
    void stop() throws InterruptedException {
        over = true;
        threads.shutdownNow();
        if (!threads.awaitTermination(30, SECONDS)) {
            throw new IllegalStateException("Requests are still running 30 s after they were interrupted");
        }
    }

    private Request schedule(double due, Work endpoint) {
        Request request = request(due);
        at(due, () -> serve(request, endpoint));
        return request;
    }

    private Request request(double due) {
        Request request = new Request(due);
        all.add(request);
        return request;
    }

    private void at(double time, Runnable task) {
        threads.schedule(task, nanosUntil(time), NANOSECONDS);
    }

    private void serve(Request request, Work endpoint) {
        try {
            endpoint.run();
            request.end(Request.Outcome.SERVED, now());
        } catch (SQLException | RuntimeException e) {
            request.end(Request.Outcome.FAILED, now());
            if (!over && !explained.getAndSet(true)) {
                System.err.println("The first failure: " + e);
            }
        }
    }

    private double gap(double perSecond) {
        return random.nextExponential() / perSecond;
    }

    private long nanosUntil(double time) {
        return (long) ((time - now()) * 1e9);
    }
}
