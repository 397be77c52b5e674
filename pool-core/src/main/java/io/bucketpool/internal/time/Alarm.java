package io.bucketpool.internal.time;

import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Calls for a pool's round of upkeep, now or at a set time. Ringing never blocks, and many rings make one call. */
public final class Alarm {
    private final Scheduler scheduler;
    private final AtomicBoolean rung = new AtomicBoolean();
    private final AtomicBoolean wantsDemand = new AtomicBoolean();
    private volatile Runnable round = () -> {};

    // Guarded by the pool's lock.
    private @Nullable Future<?> timer;
    private boolean stopped;

    public Alarm(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    public void connect(Runnable round) {
        this.round = round;
    }

    public void ring() {
        if (!rung.get() && rung.compareAndSet(false, true)) {
            scheduler.execute(round);
        }
    }

    /** Says that a borrower waits. This is silent while it would be no news, as in a pool that cannot grow. */
    public void ringForDemand() {
        if (wantsDemand.get() && wantsDemand.compareAndSet(true, false)) {
            ring();
        }
    }

    public void listenForDemand(boolean listen) {
        wantsDemand.set(listen);
    }

    /** Called before a round looks at anything, so that whatever it misses rings again. */
    public void answer() {
        rung.set(false);
    }

    public void setFor(long time) {
        if (timer != null) {
            timer.cancel(false);
        }
        timer = stopped ? null : scheduler.schedule(round, time - scheduler.nanos());
    }

    /** Ends the timed calls. Ringing still works. */
    public void stop() {
        stopped = true;
        setFor(Scheduler.NEVER);
    }
}
