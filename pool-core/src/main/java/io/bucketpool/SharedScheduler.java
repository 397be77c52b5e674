package io.bucketpool;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The real time and threads. All open pools share one, and its threads end with the last of them. */
final class SharedScheduler implements Scheduler {
    private static final long WORKER_IDLE_SECONDS = 5;
    private static final long LAST_TASKS_MILLIS = 200;

    // Guarded by the class.
    private static @Nullable SharedScheduler current;
    private static int users;

    private final CoarseClock clock = new CoarseClock(threads("bucketpool-clock"));
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, threads("bucketpool-timer"));

    // Unbounded, because a worker stuck in a driver must delay nothing else; each kind of errand has a bound of its
    // own. A connect can finish after the last pool has closed, and then gets a plain thread to close its result.
    private final ThreadPoolExecutor workers = new ThreadPoolExecutor(
            0,
            Integer.MAX_VALUE,
            WORKER_IDLE_SECONDS,
            SECONDS,
            new SynchronousQueue<>(),
            threads("bucketpool-worker"),
            (task, stopped) -> stopped.getThreadFactory().newThread(task).start());

    private SharedScheduler() {
        timer.setRemoveOnCancelPolicy(true);
    }

    static synchronized Scheduler acquire() {
        if (current == null) {
            current = new SharedScheduler();
        }
        users++;
        return current;
    }

    private static synchronized boolean releaseWasLast() {
        if (--users == 0) {
            current = null;
        }
        return users == 0;
    }

    @Override
    public long nanos() {
        return CoarseClock.precise();
    }

    @Override
    public long coarseNanos() {
        return clock.read();
    }

    @Override
    public void execute(Runnable task) {
        workers.execute(task);
    }

    @Override
    public Future<?> schedule(Runnable task, long delayNanos) {
        return timer.schedule(task, delayNanos, NANOSECONDS);
    }

    @Override
    public void parkUntil(long deadline) {
        LockSupport.parkNanos(this, deadline - nanos());
    }

    @Override
    public void unpark(Thread thread) {
        LockSupport.unpark(thread);
    }

    @Override
    public void release() {
        if (!releaseWasLast()) {
            return;
        }
        clock.stop();
        timer.shutdownNow();
        workers.shutdown();
        try {
            if (!workers.awaitTermination(LAST_TASKS_MILLIS, MILLISECONDS)) {
                workers.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /**
     * A borrower can cause a thread to start. The thread must inherit nothing that would keep the borrower's class
     * loader alive: no thread locals, no context loader and, before Java 24, no access control context.
     */
    @SuppressWarnings("removal")
    private static ThreadFactory threads(String name) {
        return task -> AccessController.doPrivileged((PrivilegedAction<Thread>) () -> {
            Thread thread = new Thread(null, task, name, 0, false);
            thread.setContextClassLoader(SharedScheduler.class.getClassLoader());
            thread.setDaemon(true);
            return thread;
        });
    }
}
