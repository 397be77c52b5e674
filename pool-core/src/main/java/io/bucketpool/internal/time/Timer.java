package io.bucketpool.internal.time;

import java.util.concurrent.TimeUnit;

/**
 * Runs a task when its time comes, and then again every {@link #REPEAT} until it is set anew. So a task that fails
 * before it has set its next time is not lost.
 */
public interface Timer {

    long REPEAT = TimeUnit.SECONDS.toNanos(1);

    /** Replaces the time set before. It allocates nothing, and so works when the heap is full. */
    void setFor(long time);

    /** Ends the timer for good. */
    void cancel();
}
