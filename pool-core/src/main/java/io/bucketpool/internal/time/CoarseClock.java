package io.bucketpool.internal.time;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * A clock that costs one volatile read, since reading the real one would dominate a borrow.
 *
 * <p>A reader caches the real time, and a thread forgets it again a tick later. So an unread clock uses no CPU.
 */
final class CoarseClock {
    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(10);
    private static final long ORIGIN = System.nanoTime();
    private static final long FORGOTTEN = -1;

    private final Thread forgetter;
    private volatile long cached = FORGOTTEN;
    private volatile boolean stopped;

    CoarseClock(ThreadFactory threads) {
        forgetter = threads.newThread(this::forgetEachTick);
        forgetter.start();
    }

    static long precise() {
        return System.nanoTime() - ORIGIN;
    }

    long read() {
        long time = cached;
        return time != FORGOTTEN ? time : refresh();
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(forgetter);
    }

    private long refresh() {
        long time = precise();
        cached = time;
        LockSupport.unpark(forgetter);
        return time;
    }

    private void forgetEachTick() {
        while (!stopped) {
            if (cached == FORGOTTEN) {
                LockSupport.park(this);
            } else {
                LockSupport.parkNanos(this, TICK);
                cached = FORGOTTEN;
            }
            Thread.interrupted(); // A stray interrupt would turn every later park into a spin.
        }
    }
}
