package io.bucketpool.jdbc.internal.calls;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;

/** A call to the driver on a platform thread of its own, so that its caller can stop waiting. For rare paths only. */
public final class TimedCall {
    private TimedCall() {}

    /** Whether the call returned true within the limit. An interrupt does not end the wait, and its flag is kept. */
    public static boolean succeeds(Duration limit, Callable<Boolean> call) {
        long deadline = System.nanoTime() + limit.toNanos();
        FutureTask<Boolean> task = new FutureTask<>(call);
        start(task);
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return task.get(deadline - System.nanoTime(), NANOSECONDS);
                } catch (InterruptedException e) {
                    interrupted = true;
                } catch (ExecutionException | TimeoutException e) {
                    return false;
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Starts a call, and does not wait for it. */
    public static void start(Runnable call) {
        Thread thread = new Thread(null, call, "bucketpool-side-call", 0, false);
        thread.setContextClassLoader(TimedCall.class.getClassLoader());
        thread.setDaemon(true);
        thread.start();
    }
}
