package io.bucketpool.bench;

import static java.util.stream.Collectors.toMap;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.sql.DataSource;

/** What a pool costs apart from lending. */
enum Upkeep implements Fork.Trial {
    /** Twenty pools of 8 with no traffic. Gives their {@code threads}, and their {@code cpu} in percent of a core. */
    IDLE {
        @Override
        public Map<String, Double> run(Contender contender) throws Exception {
            int threadsBefore = THREADS.getThreadCount();
            for (int i = 0; i < 20; i++) {
                contender.startFull("idle" + i, 8);
            }
            // Bucketpool's history takes its last step after ten seconds, and a worker goes after five idle ones.
            Thread.sleep(17_000);
            Map<Long, Long> before = cpuOfOtherThreads();
            long start = System.nanoTime();
            Thread.sleep(4_000);
            long used = cpuOfOtherThreads().entrySet().stream()
                    .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                    .sum();
            return Map.of(
                    "cpu",
                    100.0 * used / (System.nanoTime() - start),
                    "threads",
                    (double) THREADS.getThreadCount() - threadsBefore);
        }
    },

    /**
     * Operations over JMX on pools in buckets of 10, with nine tenths held. Gives, as in {@code sweep1000}, the
     * microseconds that each takes for each connection.
     */
    SCALE {
        @Override
        public Map<String, Double> run(Contender contender) throws Exception {
            // The pool logs each change of a setting, and warns of each connection still held when it closes.
            Logger.getLogger("").setLevel(Level.SEVERE);
            Map<String, Double> figures = new HashMap<>();
            // The first pass warms the code up.
            for (int size : new int[] {1_000, 100, 1_000, 10_000}) {
                String name = "scale" + figures.size() + "-" + size;
                DataSource pool = contender.start(name, 10, size, 0);
                ObjectName mbean = new ObjectName("io.bucketpool:type=Pool,name=" + name);
                configure(mbean, "minBuckets=" + size / 10 + " closeGraceMillis=0");
                Contender.borrow(pool, size * 9 / 10);
                configure(mbean, "minBuckets=1");
                figures.put("sweep" + size, micros(() -> SERVER.invoke(mbean, "sweep", null, null)) / size);
                figures.put("snapshot" + size, micros(() -> SERVER.getAttribute(mbean, "Snapshot")) / size);
                figures.put("regroup" + size, micros(() -> regroup(mbean, 20) + regroup(mbean, 10)) / 2 / size);
                Contender.stop(pool);
            }
            return figures;
        }
    };

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();

    private static Map<Long, Long> cpuOfOtherThreads() {
        return Arrays.stream(THREADS.getAllThreadIds())
                .filter(id -> id != Thread.currentThread().getId())
                .boxed()
                .collect(toMap(id -> id, THREADS::getThreadCpuTime));
    }

    private static String regroup(ObjectName pool, int bucketSize) throws Exception {
        return configure(pool, "bucketSize=" + bucketSize);
    }

    private static String configure(ObjectName pool, String changes) throws Exception {
        return (String) SERVER.invoke(pool, "configure", new Object[] {changes}, new String[] {String.class.getName()});
    }

    /** The mean of calls made back to back, so that work which one leaves to the background slows the next. */
    private static double micros(Callable<?> call) throws Exception {
        long start = System.nanoTime();
        int calls = 0;
        while (calls < 3 || System.nanoTime() - start < 700_000_000) {
            call.call();
            calls++;
        }
        return (System.nanoTime() - start) / 1e3 / calls;
    }
}
