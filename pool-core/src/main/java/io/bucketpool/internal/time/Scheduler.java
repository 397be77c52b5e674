package io.bucketpool.internal.time;

/** Time, threads and chance, so that tests can replace them. Times are monotonic nanoseconds, and never negative. */
public interface Scheduler {
    long NEVER = Long.MAX_VALUE;

    long nanos();

    /** The wall clock, which may jump. It only dates what operators are told. */
    default long epochMillis() {
        return System.currentTimeMillis();
    }

    /** Much cheaper than {@link #nanos()}, and some milliseconds behind it. */
    long coarseNanos();

    /**
     * Runs a task, which may block for ever, on another thread as soon as one can be had.
     *
     * @throws OutOfMemoryError if the heap is full; the task will then not run
     */
    void execute(Runnable task);

    /** A timer, not yet set, that runs its task as {@link #execute} does. */
    Timer timer(Runnable task);

    /** Parks this thread until the deadline at the latest. It may return early for no reason. */
    void parkUntil(long deadline);

    void unpark(Thread thread);

    /** Lets other threads that are ready run first. Nothing may depend on it. */
    default void giveWay() {}

    /** Into how many groups to divide threads, so that those that run at once seldom share one. A power of two. */
    default int stripes() {
        return Integer.highestOneBit(Runtime.getRuntime().availableProcessors()) * 8;
    }

    /** From 0 up to 1. */
    double random();

    /** Says that a pool has closed. Only {@link #execute} and the clocks work afterwards. */
    void release();
}
