package io.bucketpool.internal.time;

import java.util.Arrays;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * The one thread behind all {@link Timer}s. Their tasks must not block.
 *
 * <p>The JDK's scheduled executor allocates for each run and each wait, so a full heap can end its thread or drop a
 * task. This loop allocates nothing.
 */
final class TimerThread {

    private final Thread thread;

    /** Replaced whole, so that the loop needs no iterator. */
    private volatile Entry[] timers = {};

    /**
     * The thread writes this and then reads the timers. Whoever sets a timer does the reverse, so one sees the other.
     */
    private volatile long wakesAt = Scheduler.NEVER;

    private volatile boolean stopped;

    private final class Entry implements Timer {
        final Runnable task;
        final AtomicLong dueAt = new AtomicLong(Scheduler.NEVER);

        Entry(Runnable task) {
            this.task = task;
        }

        @Override
        public void setFor(long time) {
            dueAt.set(time);
            if (time < wakesAt) {
                LockSupport.unpark(thread);
            }
        }

        @Override
        public void cancel() {
            remove(this);
        }

        /** Returns when it is next due. */
        long runIfDue(long now) {
            long due = dueAt.get();
            if (due <= now && dueAt.compareAndSet(due, now + REPEAT)) {
                try {
                    task.run();
                } catch (Throwable failure) {
                    // The task is repeated. A log entry would need the memory or the thread that is missing.
                }
            }
            return dueAt.get();
        }
    }

    TimerThread(ThreadFactory threads) {
        thread = threads.newThread(this::run);
        thread.start();
    }

    /** A timer that is not yet set. */
    synchronized Timer add(Runnable task) {
        Entry timer = new Entry(task);
        timers = Stream.concat(Arrays.stream(timers), Stream.of(timer)).toArray(Entry[]::new);
        return timer;
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private synchronized void remove(Entry timer) {
        timers = Arrays.stream(timers).filter(other -> other != timer).toArray(Entry[]::new);
    }

    private void run() {
        while (!stopped) {
            long next = Scheduler.NEVER;
            long now = CoarseClock.precise();
            for (Entry timer : timers) {
                next = Math.min(next, timer.runIfDue(now));
            }
            wakesAt = next;
            if (!isAnyDueBefore(next) && !stopped) {
                LockSupport.parkNanos(this, next - CoarseClock.precise());
            }
            Thread.interrupted(); // A stray interrupt would turn every later park into a spin.
        }
    }

    private boolean isAnyDueBefore(long time) {
        for (Entry timer : timers) {
            if (timer.dueAt.get() < time) {
                return true;
            }
        }
        return false;
    }
}
