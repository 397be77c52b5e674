package io.bucketpool.internal.calls;

import io.bucketpool.internal.connections.CloseWorkers;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.time.Scheduler;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** A call into the connector, made on a worker. However it ends, the alarm rings afterwards. */
public final class ConnectorCall<T> {
    private final Callable<T> task;
    private volatile long startedAt = Scheduler.NEVER;

    // Published by done.
    private @Nullable T result;
    private @Nullable Throwable failure;
    private @Nullable Fault fault;
    private volatile boolean done;

    private ConnectorCall(Callable<T> task) {
        this.task = task;
    }

    /** A call that is not started yet, for {@link CloseWorkers}. */
    public static ConnectorCall<Boolean> of(Step<?> action) {
        return new ConnectorCall<>(() -> {
            action.run();
            return true;
        });
    }

    public static <T> ConnectorCall<T> call(PoolContext<?> pool, Callable<T> task) {
        return new ConnectorCall<>(task).startAlone(pool);
    }

    public static ConnectorCall<Boolean> run(PoolContext<?> pool, Step<?> action) {
        return of(action).startAlone(pool);
    }

    private ConnectorCall<T> startAlone(PoolContext<?> pool) {
        pool.scheduler.execute(() -> {
            perform(pool, pool.scheduler.nanos());
            pool.alarm.ring();
        });
        return this;
    }

    public void perform(PoolContext<?> pool, long now) {
        startedAt = now;
        try {
            result = task.call();
        } catch (Throwable thrown) {
            failure = thrown;
            examine(pool, thrown);
        }
        done = true;
    }

    private void examine(PoolContext<?> pool, Throwable thrown) {
        try {
            fault = Fault.of(pool, thrown);
        } catch (Throwable unreadable) {
            // The heap is full, or the exception's own methods fail. The call must end all the same.
        }
    }

    public boolean hasStarted() {
        return startedAt != Scheduler.NEVER;
    }

    /** When it started, or {@code now} if it has yet to. */
    public long startedAt(long now) {
        return Math.min(startedAt, now);
    }

    public boolean isDone() {
        return done;
    }

    /** Null unless it is done and succeeded. */
    public @Nullable T result() {
        return done ? result : null;
    }

    /** For a call that is done and has no result. */
    public Fault fault() {
        if (fault != null) {
            return fault;
        }
        return failure != null
                ? Fault.unreadable(failure)
                : Fault.ofOurs(new IllegalStateException("The connector returned null"));
    }
}
