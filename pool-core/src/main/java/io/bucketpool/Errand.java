package io.bucketpool;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A call into the connector, made on a worker. It rings the alarm when it ends, however it ends. */
final class Errand<T> {
    final long startedAt;

    // Published by done.
    private @Nullable T result;
    private @Nullable Throwable failure;
    private volatile boolean done;

    private Errand(long startedAt) {
        this.startedAt = startedAt;
    }

    interface Action {
        void run() throws Exception;
    }

    static <T> Errand<T> call(PoolContext<?> pool, Callable<T> task) {
        Errand<T> errand = new Errand<>(pool.scheduler.nanos());
        pool.scheduler.execute(() -> {
            try {
                errand.result = task.call();
            } catch (Throwable thrown) {
                errand.failure = thrown;
            }
            errand.done = true;
            pool.alarm.ring();
        });
        return errand;
    }

    static Errand<Boolean> run(PoolContext<?> pool, Action action) {
        return call(pool, () -> {
            action.run();
            return true;
        });
    }

    boolean isDone() {
        return done;
    }

    /** Null unless it is done and succeeded. */
    @Nullable
    T result() {
        return done ? result : null;
    }

    /** For an errand that is done and has no result. */
    Throwable failure() {
        return failure != null ? failure : new IllegalStateException("The connector returned null");
    }
}
