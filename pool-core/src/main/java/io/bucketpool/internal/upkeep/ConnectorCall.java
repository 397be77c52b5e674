package io.bucketpool.internal.upkeep;

import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.time.Scheduler;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A call into the connector, made on a worker. However it ends, the alarm rings afterwards. */
final class ConnectorCall<T> {
    private final Callable<T> task;
    private volatile long startedAt = Scheduler.NEVER;

    // Published by done.
    private @Nullable T result;
    private @Nullable Throwable failure;
    private volatile boolean done;

    private ConnectorCall(Callable<T> task) {
        this.task = task;
    }

    /** A call that is not started yet, for {@link CloseWorkers}. */
    static ConnectorCall<Boolean> of(Step<?> action) {
        return new ConnectorCall<>(() -> {
            action.run();
            return true;
        });
    }

    static <T> ConnectorCall<T> call(PoolContext<?> pool, Callable<T> task) {
        return new ConnectorCall<>(task).startAlone(pool);
    }

    static ConnectorCall<Boolean> run(PoolContext<?> pool, Step<?> action) {
        return of(action).startAlone(pool);
    }

    private ConnectorCall<T> startAlone(PoolContext<?> pool) {
        pool.scheduler.execute(() -> {
            perform(pool.scheduler.nanos());
            pool.alarm.ring();
        });
        return this;
    }

    void perform(long now) {
        startedAt = now;
        try {
            result = task.call();
        } catch (Throwable thrown) {
            failure = thrown;
        }
        done = true;
    }

    boolean hasStarted() {
        return startedAt != Scheduler.NEVER;
    }

    /** When it started, or {@code now} if it has yet to. */
    long startedAt(long now) {
        return Math.min(startedAt, now);
    }

    boolean isDone() {
        return done;
    }

    /** Null unless it is done and succeeded. */
    @Nullable
    T result() {
        return done ? result : null;
    }

    /** For a call that is done and has no result. */
    Throwable failure() {
        return failure != null ? failure : new IllegalStateException("The connector returned null");
    }
}
