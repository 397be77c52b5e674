package io.bucketpool.testing.simulation;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.Timer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;

/**
 * Simulated time, with real threads that take turns, so that every run is the same.
 *
 * <p>The test's thread drives. When it parks or sleeps, tasks run one at a time, each until it ends or parks, and the
 * clock jumps to whatever is due next. Nothing wakes without a cause, so a lost wake-up shows as a timeout.
 */
public final class FakeScheduler implements Scheduler, AutoCloseable {
    private static final ExecutorService THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "simulated");
        thread.setDaemon(true);
        return thread;
    });

    private record Event(long time, long order, Runnable action) {}

    private final Thread driver = Thread.currentThread();
    private final Semaphore driversTurn = new Semaphore(0);
    private final Map<Thread, Runnable> parked = new HashMap<>();
    private final PriorityQueue<Event> events =
            new PriorityQueue<>(Comparator.comparingLong(Event::time).thenComparingLong(Event::order));
    private final Random chance = new Random(0);
    private long now;
    private long order;
    private long frozenAt = -1;
    private boolean driverUnparked;
    private boolean closed;

    public final List<Throwable> escaped = new ArrayList<>();
    public int parks;
    public int waysGiven;
    public int realClockReads;

    /** How many tasks start before one cannot, for lack of memory. Negative is all. */
    public long failAfter = -1;
    /** Each housekeeping round sets one. */
    public int timersSet;

    /** It is fixed, or a run would depend on the machine's cores. */
    public int stripes = 16;

    /** The start of Monday, 4 January 2027, in UTC. */
    public long wallClockAtStart = 1_799_020_800_000L;

    public long millis() {
        return now / 1_000_000;
    }

    /** Lets simulated time pass, on any thread. */
    public void sleep(long millis) {
        long deadline = now + MILLISECONDS.toNanos(millis);
        do {
            parkUntil(deadline);
        } while (now < deadline);
    }

    /** Lets time pass with no task running, as in a pause of the JVM. */
    public void pause(long millis) {
        now += MILLISECONDS.toNanos(millis);
    }

    /** As {@link #pause}, and the coarse clock keeps its time until a task runs, since its own thread was frozen too. */
    public void freeze(long millis) {
        frozenAt = now;
        pause(millis);
    }

    /** Runs everything that is due now. */
    public void settle() {
        while (step(now)) {
            driverUnparked = false;
        }
    }

    /** Ends the tasks that are still parked, as in a call that hangs. Each would keep its thread and its pool for good. */
    @Override
    public void close() {
        closed = true;
        List.copyOf(parked.values()).forEach(Runnable::run);
    }

    @Override
    public long nanos() {
        realClockReads++;
        return now;
    }

    @Override
    public long epochMillis() {
        return wallClockAtStart + millis();
    }

    @Override
    public long coarseNanos() {
        return frozenAt < 0 ? now : frozenAt;
    }

    @Override
    public void execute(Runnable task) {
        failIfChosen();
        at(now, () -> takeTurn(task));
    }

    @Override
    public Timer timer(Runnable task) {
        return new SimulatedTimer(task);
    }

    @Override
    public void parkUntil(long deadline) {
        parks++;
        if (Thread.currentThread() == driver) {
            driverUnparked = false;
            while (!driverUnparked) {
                if (!step(deadline)) {
                    now = deadline;
                    return;
                }
            }
            return;
        }
        endIfClosed();
        Semaphore myTurn = new Semaphore(0);
        Runnable resumeOnce = new FutureTask<>(
                () -> {
                    myTurn.release();
                    driversTurn.acquireUninterruptibly();
                },
                null);
        parked.put(Thread.currentThread(), resumeOnce);
        at(deadline, resumeOnce);
        driversTurn.release();
        myTurn.acquireUninterruptibly();
        parked.remove(Thread.currentThread());
        endIfClosed();
    }

    @Override
    public void unpark(Thread thread) {
        if (thread == driver) {
            driverUnparked = true;
        } else if (parked.containsKey(thread)) {
            at(now, parked.get(thread));
        }
    }

    @Override
    public void giveWay() {
        waysGiven++;
    }

    @Override
    public int stripes() {
        return stripes;
    }

    @Override
    public double random() {
        return chance.nextDouble();
    }

    @Override
    public void release() {}

    private final class SimulatedTimer implements Timer {
        private final Runnable task;
        private long setting;
        private boolean cancelled;

        SimulatedTimer(Runnable task) {
            this.task = task;
        }

        @Override
        public void setFor(long time) {
            timersSet++;
            arm(time);
        }

        @Override
        public void cancel() {
            cancelled = true;
        }

        private void arm(long time) {
            long mine = ++setting;
            at(Math.max(now, time), () -> {
                if (mine == setting && !cancelled) {
                    arm(now + REPEAT);
                    takeTurn(task);
                }
            });
        }
    }

    /** Throws if this is the call that {@link #failAfter} chose. */
    private void failIfChosen() {
        if (failAfter-- == 0) {
            throw new OutOfMemoryError("simulated");
        }
    }

    private void endIfClosed() {
        if (closed) {
            throw new AssertionError("The simulation is over");
        }
    }

    private void takeTurn(Runnable task) {
        THREADS.execute(() -> {
            try {
                task.run();
            } catch (Throwable failure) {
                escaped.add(failure);
            } finally {
                driversTurn.release();
            }
        });
        driversTurn.acquireUninterruptibly();
    }

    private void at(long time, Runnable action) {
        events.add(new Event(time, order++, action));
    }

    private boolean step(long deadline) {
        if (events.isEmpty() || events.peek().time() > deadline) {
            return false;
        }
        frozenAt = -1;
        Event event = events.poll();
        now = Math.max(now, event.time());
        event.action().run();
        return true;
    }
}
