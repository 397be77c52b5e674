package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.JMException;
import javax.management.MBeanServerConnection;

/** Sends orders and reports, turns the report slow, and shows each second how the orders fare. */
final class SlowReport {
    /** Fewer connections than reports, and both within the 32 threads that a server may have. */
    static final Map<String, String> SETTINGS = Map.of("bucketCount", "3");

    private static final int REPORT_CLIENTS = 20;
    private static final int ORDER_CLIENTS = 4;
    private static final long REPORT_EVERY_MILLIS = 1_000;
    private static final long ORDER_EVERY_MILLIS = 100;
    private static final long QUICK_SECONDS = 3;
    private static final long QUICK_MILLIS = 5;
    private static final long SLOW_MILLIS = 2_000;

    private final MBeanServerConnection mbeans;
    private final Requests requests;
    private final PrintWriter out;
    private final AtomicLong orders = new AtomicLong();
    private final AtomicLong slowestOrder = new AtomicLong();
    private volatile long reportMillis = QUICK_MILLIS;
    private volatile boolean over;

    private interface Request {
        void send() throws InterruptedException;
    }

    SlowReport(MBeanServerConnection mbeans, Requests requests, PrintWriter out) {
        this.mbeans = mbeans;
        this.requests = requests;
        this.out = out;
    }

    void run(long seconds, String statusCommand)
            throws IOException, JMException, InterruptedException, ExecutionException {
        // A server takes long over its first request to each endpoint.
        requests.order();
        requests.report(QUICK_MILLIS);
        ExecutorService threads = Executors.newCachedThreadPool();
        List<Future<?>> clients = new ArrayList<>();
        try {
            clients.addAll(start(threads, ORDER_CLIENTS, ORDER_EVERY_MILLIS, this::order));
            clients.addAll(start(threads, REPORT_CLIENTS, REPORT_EVERY_MILLIS, () -> requests.report(reportMillis)));
            out.printf(
                    "%d clients place orders, and %d ask for a report. Both are quick.%n",
                    ORDER_CLIENTS, REPORT_CLIENTS);
            for (long second = 0; second < seconds; second++) {
                if (second == QUICK_SECONDS) {
                    reportMillis = SLOW_MILLIS;
                    out.printf(
                            "%nThe report turns slow, and wants more connections than there are."
                                    + " To see the pool name it, run:%n  %s%n",
                            statusCommand);
                }
                SECONDS.sleep(1);
                show(second + 1);
            }
        } finally {
            over = true;
            threads.shutdown();
        }
        for (Future<?> client : clients) {
            client.get();
        }
    }

    private void show(long second) throws IOException, JMException {
        long served = orders.getAndSet(0);
        long slowest = NANOSECONDS.toMillis(slowestOrder.getAndSet(0));
        String score = served == 0
                ? "No order was served"
                : String.format(Locale.ROOT, "%2d orders, the slowest in %3d ms", served, slowest);
        out.println(String.format(Locale.ROOT, "%5d s   %-32s   %s", second, score, Picture.take(mbeans)));
    }

    private void order() throws InterruptedException {
        long start = System.nanoTime();
        if (requests.order()) {
            orders.incrementAndGet();
        }
        slowestOrder.accumulateAndGet(System.nanoTime() - start, Math::max);
    }

    /** The clients are spread over the period, and each sends once in it, or as soon as it has its last answer. */
    private List<Future<?>> start(ExecutorService threads, int count, long periodMillis, Request request) {
        List<Future<?>> clients = new ArrayList<>();
        for (int client = 0; client < count; client++) {
            long delay = periodMillis * client / count;
            clients.add(threads.submit(() -> {
                Thread.sleep(delay);
                while (!over) {
                    long next = System.nanoTime() + MILLISECONDS.toNanos(periodMillis);
                    request.send();
                    NANOSECONDS.sleep(next - System.nanoTime());
                }
                return null;
            }));
        }
        return clients;
    }
}
