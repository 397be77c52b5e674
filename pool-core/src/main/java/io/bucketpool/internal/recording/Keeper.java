package io.bucketpool.internal.recording;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.events.Mailbox;
import io.bucketpool.internal.history.Change;
import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.history.Setup;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import io.bucketpool.internal.tuning.WholeFile;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Holds a pool's history in memory, and has a worker copy it to a file. The monitor is never held across I/O, so a round may take
 * it, and a file that fails or hangs delays nobody. Each later record tries the file again.
 */
public final class Keeper {
    /** Records are worked into the history when it is read, or when so many have gathered. */
    private static final int MOST_GATHERED = 256;

    private static final long LAST_WRITE = SECONDS.toNanos(2);

    private final Scheduler scheduler;
    private final Events events;
    private final Mailbox<Runnable> worker;

    @GuardedBy("this")
    private PoolHistory history;

    @GuardedBy("this")
    private final List<Entry> gathered = new ArrayList<>();

    /** What the file lacks. Null if it must be written whole. */
    @GuardedBy("this")
    private @Nullable List<Entry> unwritten;

    @GuardedBy("this")
    private @Nullable Setup atStart;

    @GuardedBy("this")
    private @Nullable HistoryFile file;

    private volatile String problem = "";
    /** Until the earlier runs have been taken in, the file must not be written. */
    private volatile boolean followed;

    private volatile boolean released;

    public Keeper(String pool, Scheduler scheduler, Events events) {
        this.scheduler = scheduler;
        this.events = events;
        this.worker = new Mailbox<>(scheduler, Runnable::run);
        this.history = PoolHistory.empty(pool)
                .plus(List.of(new Change(scheduler.epochMillis(), Change.Kind.STARTED, "The pool started")));
    }

    /** Takes in what earlier runs have left in this file, and keeps it up to date from now on. */
    public synchronized void keepIn(Path path) {
        file = new HistoryFile(path, history.pool());
        writeSoon();
    }

    public synchronized PoolHistory read() {
        if (!gathered.isEmpty()) {
            history = history.plus(gathered);
            gathered.clear();
        }
        return history;
    }

    /** Why the history is not in its file, or an empty string. */
    public String problem() {
        return problem;
    }

    /** Records an event, if it is a change. */
    public void hear(PoolEvent event) {
        Change.Kind kind = switch (event.kind()) {
            case SETTING_CHANGED, NODES_CHANGED -> Change.Kind.SETTING;
            case OPERATION -> Change.Kind.OPERATION;
            case FAILOVER -> Change.Kind.FAILOVER;
            default -> null;
        };
        Map<String, String> details = event.details();
        if (kind != null) {
            add(new Change(
                    event.epochMillis(),
                    kind,
                    event.message(),
                    details.getOrDefault("user", ""),
                    details.getOrDefault("setting", ""),
                    details.getOrDefault("oldValue", ""),
                    details.getOrDefault("newValue", "")));
        }
    }

    /** Gives the file up to a successor. It waits for the last write, but not for a disk that hangs. */
    public void close() {
        HistoryFile last;
        synchronized (this) {
            add(new Change(scheduler.epochMillis(), Change.Kind.CLOSED, "The pool closed"));
            last = file;
            file = null;
        }
        if (last != null) {
            Thread closer = Thread.currentThread();
            worker.post(() -> release(last, closer));
            long deadline = scheduler.nanos() + LAST_WRITE;
            while (!released && !closer.isInterrupted() && scheduler.nanos() < deadline) {
                scheduler.parkUntil(deadline);
            }
        }
    }

    synchronized void add(Entry entry) {
        if (atStart == null && entry instanceof Setup setup) {
            atStart = setup;
        }
        gathered.add(entry);
        if (gathered.size() >= MOST_GATHERED) {
            read();
        }
        if (unwritten != null && unwritten.size() < MOST_GATHERED) {
            unwritten.add(entry);
        } else {
            unwritten = null;
        }
        writeSoon();
    }

    @GuardedBy("this")
    private void writeSoon() {
        HistoryFile target = file;
        if (target != null) {
            worker.post(() -> write(target));
        }
    }

    private void write(HistoryFile target) {
        try {
            if (!followed) {
                follow(target.open());
            }
            List<Entry> entries = takeUnwritten();
            if (entries == null || (!entries.isEmpty() && !target.append(entries))) {
                target.replace(takeAll());
            }
            report("", target);
        } catch (IOException | RuntimeException | Error failure) {
            synchronized (this) {
                unwritten = null;
            }
            report("The history is not kept in " + target.path + ": " + WholeFile.why(failure) + ".", target);
        }
    }

    /** Puts the earlier runs before this one. */
    private synchronized void follow(PoolHistory earlier) {
        history = earlier.followedBy(read(), requireNonNull(atStart));
        followed = true;
    }

    private synchronized @Nullable List<Entry> takeUnwritten() {
        List<Entry> entries = unwritten;
        unwritten = entries == null ? null : new ArrayList<>();
        return entries;
    }

    private synchronized PoolHistory takeAll() {
        unwritten = new ArrayList<>();
        return read();
    }

    /** Once for each time that it begins to fail, since the words of a failure may differ each time. */
    private void report(String now, HistoryFile target) {
        boolean wasKept = problem.isEmpty();
        problem = SafeText.message(now);
        if (wasKept && !now.isEmpty()) {
            events.log(Level.WARNING, now + " It is in memory only, until the file can be used.");
        } else if (!wasKept && now.isEmpty()) {
            events.log(Level.INFO, "The history is kept in " + target.path + " again");
        }
    }

    private void release(HistoryFile last, Thread closer) {
        try {
            last.close();
        } catch (IOException failure) {
            events.log(Level.DEBUG, "The lock on " + last.path + " did not close: " + failure);
        } finally {
            released = true;
            scheduler.unpark(closer);
        }
    }
}
