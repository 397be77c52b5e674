package io.bucketpool.internal.lending;

import io.bucketpool.Connector;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.text.Shown;
import io.bucketpool.internal.time.Alarm;
import io.bucketpool.internal.time.Jitter;
import io.bucketpool.internal.time.Scheduler;
import java.util.List;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** What borrowers and housekeeping share. All of it may be used without the pool's lock. */
public final class PoolContext<C> {
    public final String name;

    /** The name for messages. */
    public final String shownName;

    public final Connector<C> connector;
    public final Scheduler scheduler;
    public final Alarm alarm;
    public final Events events;
    public final Jitter jitter;
    public final WaitTimes waits = new WaitTimes();
    public final LongAdder timeouts = new LongAdder();

    /** Written by upkeep. */
    public volatile Layout<C> layout;

    /** Written by upkeep: the last failure, until a connect works or none is wanted. */
    public volatile @Nullable Throwable connectFailure;

    public PoolContext(String name, LiveSettings settings, Connector<C> connector, Scheduler scheduler) {
        this.name = name;
        this.shownName = Shown.value(name);
        this.connector = connector;
        this.scheduler = scheduler;
        this.alarm = new Alarm(scheduler);
        this.events = new Events(shownName, scheduler);
        this.jitter = new Jitter(scheduler);
        this.layout = new Layout<>(settings, Layout.Mode.RUNNING, List.of());
    }

    public boolean isClosed() {
        return layout.mode == Layout.Mode.CLOSED;
    }
}
