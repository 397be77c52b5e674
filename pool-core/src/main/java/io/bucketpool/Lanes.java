package io.bucketpool;

import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * Works through any number of errands on a few workers. Guarded by the pool's lock.
 *
 * <p>A lane goes from one errand to the next by itself, and rings the alarm only at the end. A round looks at every
 * slot, so a round for each batch would make the cost quadratic.
 */
final class Lanes {
    private static final int AT_ONCE = 64;

    private final PoolContext<?> pool;
    private final Queue<Errand<?>> queued = new ConcurrentLinkedQueue<>();
    private final List<Lane> lanes = new ArrayList<>();

    private final class Lane implements Runnable {
        volatile long busySince = pool.scheduler.nanos();
        volatile boolean over;

        @Override
        public void run() {
            for (Errand<?> errand = next(); errand != null; errand = next()) {
                busySince = pool.scheduler.nanos();
                errand.perform(busySince);
            }
            over = true;
            pool.alarm.ring();
        }

        private @Nullable Errand<?> next() {
            return over ? null : queued.poll();
        }
    }

    Lanes(PoolContext<?> pool) {
        this.pool = pool;
    }

    void add(Errand<?> errand) {
        queued.add(errand);
    }

    /** Gives up on the lanes that have been at one errand since {@code time} or before. */
    void giveUpIfBusySince(long time) {
        lanes.forEach(lane -> {
            if (lane.busySince <= time) {
                lane.over = true;
            }
        });
    }

    /** Starts the lanes that the queue calls for. */
    void start() {
        lanes.removeIf(lane -> lane.over);
        for (int wanted = Math.min(queued.size(), AT_ONCE - lanes.size()); wanted > 0; wanted--) {
            Lane lane = new Lane();
            lanes.add(lane);
            pool.scheduler.execute(lane);
        }
    }
}
