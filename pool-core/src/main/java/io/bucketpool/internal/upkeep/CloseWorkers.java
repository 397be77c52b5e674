package io.bucketpool.internal.upkeep;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.lending.PoolContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Works through any number of errands on a few workers.
 *
 * <p>A lane goes from one errand to the next by itself, and rings the alarm only at the end. A round looks at every
 * slot, so a round for each batch would make the cost quadratic.
 */
final class CloseWorkers {
    private static final int AT_ONCE = 64;

    private final PoolContext<?> pool;
    private final Queue<ConnectorCall<?>> queued = new ConcurrentLinkedQueue<>();

    @GuardedBy(PoolLock.HELD)
    private final List<Worker> workers = new ArrayList<>();

    private final class Worker implements Runnable {
        volatile long busySince = pool.scheduler.nanos();
        volatile boolean over;

        @Override
        public void run() {
            for (ConnectorCall<?> call = next(); call != null; call = next()) {
                busySince = pool.scheduler.nanos();
                call.perform(busySince);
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

    @GuardedBy(PoolLock.HELD)
    void add(ConnectorCall<?> call) {
        queued.add(call);
    }

    /** Gives up on the lanes that have been at one errand since {@code time} or before. */
    @GuardedBy(PoolLock.HELD)
    void giveUpIfBusySince(long time) {
        workers.forEach(worker -> {
            if (worker.busySince <= time) {
                worker.over = true;
            }
        });
    }

    /** Starts the lanes that the queue calls for. */
    @GuardedBy(PoolLock.HELD)
    void start() {
        workers.removeIf(worker -> worker.over);
        for (int wanted = Math.min(queued.size(), AT_ONCE - workers.size()); wanted > 0; wanted--) {
            Worker worker = new Worker();
            workers.add(worker);
            pool.scheduler.execute(worker);
        }
    }
}
