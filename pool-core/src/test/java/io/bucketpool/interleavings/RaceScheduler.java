package io.bucketpool.interleavings;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.Timer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/**
 * Time and threads for a {@link Race}. A parked thread wakes only for a cause, so a lost wake-up is a deadlock.
 *
 * <p>The model checker runs one thread at a time, so plain fields do.
 */
final class RaceScheduler implements Scheduler, Timer {
    /** Enough for a retry, and too little for the routine round, which would hide a lost wake-up. */
    private static final long HORIZON = MILLISECONDS.toNanos(500);

    /** A park no longer than this is a nap, which needs no cause to end. */
    private static final long NAP = MILLISECONDS.toNanos(1);

    private record Parked(Thread thread, long deadline) {}

    private final Deque<Runnable> tasks = new ArrayDeque<>();
    private final List<Thread> permits = new ArrayList<>();
    private final List<Parked> parked = new ArrayList<>();
    private final Map<Integer, Runnable> whenParked = new HashMap<>();
    private Runnable timed;
    private long timerAt;
    private long now;

    /** The sides that are under way. With none, a thread that parks does the workers' tasks itself. */
    int sides;

    /** Is the pool's worker and timer, until the other sides have finished. Time passes only while they are parked. */
    void work() {
        do {
            await(() -> !tasks.isEmpty() || sides == 1 || isTimerNext());
        } while (runNext());
    }

    /** Runs the tasks that are due, and those that they cause. */
    void settle() {
        for (Runnable task = nextTask(); task != null; task = nextTask()) {
            task.run();
        }
    }

    void runOneTask() {
        Runnable task = nextTask();
        if (task != null) {
            task.run();
        }
    }

    /** Runs a round now, as the timer would. */
    void fireTimer() {
        timed.run();
    }

    boolean isTimerWithin(long millis) {
        return timerAt <= now + MILLISECONDS.toNanos(millis);
    }

    /** Lets time pass with all that falls due in it, as one step. No other side may be holding the pool's lock. */
    void elapse(long millis) {
        long end = now + MILLISECONDS.toNanos(millis);
        for (settle(); timerAt <= end; settle()) {
            now = Math.max(now, timerAt);
            fireTimer();
        }
        now = end;
    }

    void pass(long millis) {
        now += MILLISECONDS.toNanos(millis);
    }

    /** Has something happen, once, at the instant that this many threads are parked. */
    void whenParked(int count, Runnable action) {
        whenParked.put(count, action);
    }

    /** Blocks until a condition holds. Whatever makes it hold must {@link #signal}. */
    synchronized void await(BooleanSupplier condition) {
        while (!holds(condition)) {
            try {
                wait();
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                return;
            }
        }
    }

    synchronized void signal() {
        notifyAll();
    }

    @Override
    public long nanos() {
        return now;
    }

    @Override
    public long coarseNanos() {
        return now;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public Timer timer(Runnable task) {
        timed = task;
        return this;
    }

    @Override
    public void setFor(long time) {
        timerAt = Math.max(now, time);
    }

    @Override
    public void cancel() {
        timed = null;
    }

    @Override
    public void parkUntil(long deadline) {
        if (isAlone()) {
            now = tasks.isEmpty() ? deadline : now;
            settle();
            return;
        }
        if (deadline - now <= NAP) {
            return;
        }
        Parked self = beginPark(deadline);
        signal();
        await(() -> mayWake(self));
        endPark(self);
    }

    @Override
    public void unpark(Thread thread) {
        permit(thread);
        signal();
    }

    /** All threads share one, as any two may. */
    @Override
    public int stripes() {
        return 1;
    }

    @Override
    public double random() {
        return 0;
    }

    @Override
    public void release() {}

    private boolean isAlone() {
        return sides == 0;
    }

    private boolean runNext() {
        Runnable task = nextTaskOrTimer();
        if (task != null) {
            task.run();
        }
        return task != null;
    }

    private Parked beginPark(long deadline) {
        Parked self = new Parked(Thread.currentThread(), deadline);
        parked.add(self);
        Optional.ofNullable(whenParked.remove(parked.size())).ifPresent(Runnable::run);
        return self;
    }

    private void endPark(Parked self) {
        parked.removeIf(other -> other == self);
        permits.remove(self.thread);
    }

    private boolean mayWake(Parked one) {
        return permits.contains(one.thread) || now >= one.deadline || one.thread.isInterrupted();
    }

    private void permit(Thread thread) {
        permits.remove(thread);
        permits.add(thread);
    }

    private Runnable nextTask() {
        return tasks.poll();
    }

    private Runnable nextTaskOrTimer() {
        if (sides == 1) {
            return null;
        }
        if (tasks.isEmpty()) {
            now = timerAt;
            timerAt = NEVER;
            tasks.add(timed);
        }
        return tasks.poll();
    }

    private boolean isTimerNext() {
        return parked.size() == sides - 1
                && parked.stream().noneMatch(this::mayWake)
                && timed != null
                && timerAt < HORIZON;
    }

    private boolean holds(BooleanSupplier condition) {
        return condition.getAsBoolean();
    }
}
