package io.bucketpool;

import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What borrowers and housekeeping share. All of it may be used without the pool's lock. */
final class PoolContext<C> {
    final String name;
    final Connector<C> connector;
    final Scheduler scheduler;
    final Alarm alarm;
    final Events events;
    final Jitter jitter;
    final WaitTimes waits = new WaitTimes();
    final LongAdder timeouts = new LongAdder();

    /** Written by {@link Buckets}. */
    volatile Layout<C> layout;

    /** Written by {@link Opener}: the last failure, until a connect works again. */
    volatile @Nullable Throwable connectFailure;

    PoolContext(String name, PoolSettings settings, Connector<C> connector, Scheduler scheduler) {
        this.name = name;
        this.connector = connector;
        this.scheduler = scheduler;
        this.alarm = new Alarm(scheduler);
        this.events = new Events(name, scheduler);
        this.jitter = new Jitter(scheduler);
        this.layout = new Layout<>(settings, Layout.Mode.RUNNING, List.of());
    }

    boolean isClosed() {
        return layout.mode == Layout.Mode.CLOSED;
    }
}
