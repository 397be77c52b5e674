package io.bucketpool.internal.events;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.time.Scheduler;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Hands items to one reader, in order, on a worker. A slow reader loses its oldest items and delays nobody. */
public final class Mailbox<T> {
    private static final int BACKLOG = 4_096;

    private final Scheduler scheduler;
    private final Consumer<T> reader;

    @GuardedBy("this")
    private final Deque<T> backlog = new ArrayDeque<>();

    @GuardedBy("this")
    private boolean delivering;

    public Mailbox(Scheduler scheduler, Consumer<T> reader) {
        this.scheduler = scheduler;
        this.reader = reader;
    }

    public synchronized void post(T item) {
        if (backlog.size() == BACKLOG) {
            backlog.removeFirst();
        }
        backlog.addLast(item);
        try {
            if (!delivering) {
                scheduler.execute(this::deliver);
                delivering = true;
            }
        } catch (OutOfMemoryError full) {
            // The item goes with the next one. Its sender may be in the middle of a change.
        }
    }

    private synchronized @Nullable T next() {
        delivering = !backlog.isEmpty();
        return backlog.pollFirst();
    }

    private void deliver() {
        for (T item = next(); item != null; item = next()) {
            try {
                reader.accept(item);
            } catch (Throwable failure) {
                // The heap is full, or the log has failed. Delivery must go on.
            }
        }
    }
}
