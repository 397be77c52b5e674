package io.bucketpool.internal.connections;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.lending.PoolContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Makes any number of close calls on at most 64 workers.
 *
 * <p>A worker takes the next call by itself, and rings the alarm only when there is none left. A round looks at every
 * slot, so a round after each call would make the cost quadratic.
 */
public final class CloseWorkers implements Guarded {
    private static final int AT_ONCE = 64;

    private final PoolContext<?> pool;
    private final Queue<ConnectorCall<?>> queued = new ConcurrentLinkedQueue<>();

    @GuardedBy(HELD)
    private final List<Worker> workers = new ArrayList<>();

    private final class Worker implements Runnable {
        volatile long busySince = pool.scheduler.nanos();
        volatile boolean over;

        @Override
        public void run() {
            for (ConnectorCall<?> call = next(); call != null; call = next()) {
                busySince = pool.scheduler.nanos();
                call.perform(pool, busySince);
            }
            over = true;
            pool.alarm.ring();
        }

        private @Nullable ConnectorCall<?> next() {
            return over ? null : queued.poll();
        }
    }

    CloseWorkers(PoolContext<?> pool) {
        this.pool = pool;
    }

    @GuardedBy(HELD)
    void add(ConnectorCall<?> call) {
        queued.add(call);
    }

    /** Stops counting on the workers that have been in one call since {@code time}, or that never started. */
    @GuardedBy(HELD)
    void giveUpIfBusySince(long time) {
        workers.forEach(worker -> {
            if (worker.busySince <= time) {
                worker.over = true;
            }
        });
    }

    /** Starts the workers that the queue calls for. */
    @GuardedBy(HELD)
    void start() {
        workers.removeIf(worker -> worker.over);
        for (int wanted = Math.min(queued.size(), AT_ONCE - workers.size()); wanted > 0; wanted--) {
            Worker worker = new Worker();
            workers.add(worker);
            pool.scheduler.execute(worker);
        }
    }
}
