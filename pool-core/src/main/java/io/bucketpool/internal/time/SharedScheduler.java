package io.bucketpool.internal.time;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The real time and threads. All open pools share one, and its threads end with the last of them. */
public final class SharedScheduler implements Scheduler {
    private static final long WORKER_IDLE_SECONDS = 5;
    private static final long LAST_TASKS_MILLIS = 200;
    private static final long RETRY_AFTER = MILLISECONDS.toNanos(50);

    @GuardedBy("SharedScheduler.class")
    private static @Nullable SharedScheduler current;

    @GuardedBy("SharedScheduler.class")
    private static int users;

    private final CoarseClock clock = new CoarseClock(threads("bucketpool-clock"));
    private final TimerThread timers = new TimerThread(threads("bucketpool-timer"));
    private final ThreadPoolExecutor workers;

    /** Tasks for which the system refused a thread. */
    private final Queue<Runnable> refused = new ConcurrentLinkedQueue<>();

    private final AtomicBoolean retrying = new AtomicBoolean();
    private final Timer retryTimer = timers.add(this::retry);

    public SharedScheduler(ThreadFactory workerThreads) {
        // Unbounded, because a worker stuck in a driver must delay nothing else; each kind of call has a bound of its
        // own. A connect can finish after the last pool has closed, and then gets a plain thread to close its result.
        workers = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                WORKER_IDLE_SECONDS,
                SECONDS,
                new SynchronousQueue<>(),
                workerThreads,
                (task, stopped) -> stopped.getThreadFactory().newThread(task).start());
    }

    public static synchronized Scheduler acquire() {
        if (current == null) {
            current = new SharedScheduler(threads("bucketpool-worker"));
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
        if (!tryToStart(task)) {
            refused.add(task);
            retryLater();
        }
    }

    @Override
    public Timer timer(Runnable task) {
        return timers.add(() -> workers.execute(task));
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
    @SuppressWarnings("ThreadPriorityCheck") // It is only a hint.
    public void giveWay() {
        Thread.yield();
    }

    @Override
    public double random() {
        return ThreadLocalRandom.current().nextDouble();
    }

    @Override
    public void release() {
        if (releaseWasLast()) {
            stop();
            RecordLinks.displace();
        }
    }

    public void stop() {
        clock.stop();
        timers.stop();
        workers.shutdown();
        try {
            if (!workers.awaitTermination(LAST_TASKS_MILLIS, MILLISECONDS)) {
                workers.shutdownNow();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private boolean tryToStart(Runnable task) {
        try {
            workers.execute(task);
            return true;
        } catch (OutOfMemoryError noThread) {
            return false;
        }
    }

    private void retryLater() {
        if (retrying.compareAndSet(false, true)) {
            retryTimer.setFor(nanos() + RETRY_AFTER);
        }
    }

    private void retry() {
        retryTimer.setFor(NEVER);
        retrying.set(false);
        for (Runnable task = refused.peek(); task != null; task = refused.peek()) {
            if (!tryToStart(task)) {
                retryLater();
                return;
            }
            refused.remove();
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
