package io.bucketpool.demo;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;

/** Keeps clients busy, and meanwhile drains each node in turn, restarts it and takes it back, as an operator would. */
final class RollingRestart {
    private static final int CLIENTS = 24;
    private static final int SETTLE_SECONDS = 5;
    private static final int DOWN_SECONDS = 2;

    private final Nodes nodes;
    private final MBeanServerConnection mbeans;
    private final Requests requests;
    private final PrintWriter out;
    private final long start = System.nanoTime();
    private volatile boolean over;

    RollingRestart(Nodes nodes, MBeanServerConnection mbeans, Requests requests, PrintWriter out) {
        this.nodes = nodes;
        this.mbeans = mbeans;
        this.requests = requests;
        this.out = out;
    }

    /** A restart that has begun when the time is up is seen through. */
    void run(long seconds) throws IOException, JMException, SQLException, InterruptedException, ExecutionException {
        ExecutorService clients = Executors.newCachedThreadPool();
        List<Future<Void>> running = Stream.generate(() -> clients.submit(this::client))
                .limit(CLIENTS)
                .toList();
        try {
            out.println(CLIENTS + " clients arrive, and the pool spreads them over three nodes.");
            show(SETTLE_SECONDS);
            for (int turn = 0; elapsedSeconds() < seconds; turn++) {
                restart(turn % nodes.names().size());
            }
        } finally {
            over = true;
            clients.shutdown();
        }
        for (Future<Void> client : running) {
            client.get();
        }
    }

    private void restart(int node) throws IOException, JMException, SQLException, InterruptedException {
        String name = nodes.names().get(node);
        ObjectName mbean = new ObjectName("io.bucketpool:type=Node,pool=demo,name=" + ObjectName.quote(name));
        out.printf("%nDRAINING %s: new borrows go to the other nodes, and its own work finishes.%n", name);
        mbeans.invoke(mbean, "drain", null, null);
        do {
            show(1);
        } while (mbeans.getAttribute(mbean, "State").equals("DRAINING"));
        out.println("RESTARTING it, now that it is empty.");
        nodes.stop(node);
        show(DOWN_SECONDS);
        nodes.start(node);
        out.println("RESUMING it: it takes its share back a bucket at a time.");
        mbeans.invoke(mbean, "resume", null, null);
        show(SETTLE_SECONDS);
    }

    /** Draws the nodes once a second. */
    private void show(int seconds) throws IOException, JMException, InterruptedException {
        for (int second = 0; second < seconds; second++) {
            SECONDS.sleep(1);
            out.println(String.format(Locale.ROOT, "%5d s   %s", elapsedSeconds(), Picture.takeByNode(mbeans)));
        }
    }

    private Void client() throws InterruptedException {
        while (!over) {
            requests.query(ThreadLocalRandom.current().nextLong(400, 800));
        }
        return null;
    }

    private long elapsedSeconds() {
        return NANOSECONDS.toSeconds(System.nanoTime() - start);
    }
}
