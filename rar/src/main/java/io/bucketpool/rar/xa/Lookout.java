package io.bucketpool.rar.xa;

import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.time.SharedScheduler;
import io.bucketpool.internal.time.Timer;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Has a worker look at something each second, one look at a time, and spaces out the attempts that the looks make. */
final class Lookout {
    private final Scheduler scheduler = SharedScheduler.acquire();
    private final Timer timer;
    private final long longestPause;

    /** Guards the fields below, and whatever the looks keep. The timer repeats even while a look is under way. */
    private final Lock looking = new ReentrantLock();

    private @Nullable Object lastSeen;
    private long due;
    private long pause;

    Lookout(Runnable look, long longestPause) {
        this.longestPause = longestPause;
        timer = scheduler.timer(() -> {
            if (looking.tryLock()) {
                try {
                    look.run();
                } finally {
                    looking.unlock();
                }
            }
        });
    }

    void start() {
        timer.setFor(scheduler.nanos() + Timer.REPEAT);
    }

    void stop() {
        timer.cancel();
        scheduler.release();
    }

    /** Makes an attempt due at once, if there is news or the situation is not the last one. */
    void see(Object situation, boolean news) {
        if (news || !situation.equals(lastSeen)) {
            lastSeen = situation;
            due = 0;
            pause = Timer.REPEAT / 2;
        }
    }

    /** The attempt returns whether nothing is left to do in this situation. If something is, the next waits twice as long. */
    void attemptIfDue(BooleanSupplier attempt) {
        if (scheduler.nanos() >= due) {
            due = attempt.getAsBoolean() ? Scheduler.NEVER : scheduler.nanos() + pause;
            pause = Math.min(2 * pause, longestPause);
        }
    }
}
