package io.bucketpool.internal.events;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.text.Shown;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Remembers a pool's recent events, and carries them to the log and to listeners on other threads. */
public final class Events {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final int REMEMBERED = 200;
    private static final int BACKLOG = 4_096;
    private static final long REPEAT_AFTER = TimeUnit.MINUTES.toNanos(1);

    public final Flight flight;

    private final String poolName;
    private final Scheduler scheduler;
    private final List<Mailbox> mailboxes = new CopyOnWriteArrayList<>();

    @GuardedBy("this")
    private final Deque<PoolEvent> recent = new ArrayDeque<>();

    @GuardedBy("this")
    private final Map<PoolEvent.Kind, Long> quietUntil = new EnumMap<>(PoolEvent.Kind.class);

    @GuardedBy("this")
    private long sequence;

    public Events(String poolName, Scheduler scheduler) {
        this.poolName = poolName;
        this.scheduler = scheduler;
        this.flight = new Flight(poolName);
        addListener(this::log);
    }

    public void addListener(Consumer<PoolEvent> listener) {
        mailboxes.add(new Mailbox(listener));
    }

    public void publish(PoolEvent.Kind kind, String message) {
        publish(kind, message, Map.of());
    }

    public synchronized void publish(PoolEvent.Kind kind, String message, Map<String, String> details) {
        PoolEvent event = new PoolEvent(++sequence, System.currentTimeMillis(), kind, Shown.message(message), details);
        append(recent, event, REMEMBERED);
        mailboxes.forEach(mailbox -> mailbox.post(event));
    }

    /** For trouble that repeats: publishes at most one event of the kind a minute, and says whether it did. */
    public synchronized boolean publishUnlessRecent(PoolEvent.Kind kind, Supplier<String> message) {
        long now = scheduler.nanos();
        if (now < quietUntil.getOrDefault(kind, 0L)) {
            return false;
        }
        quietUntil.put(kind, now + REPEAT_AFTER);
        publish(kind, message.get());
        return true;
    }

    public synchronized List<PoolEvent> recent() {
        return List.copyOf(recent);
    }

    public void log(Level level, String message) {
        write(level, Shown.message(message));
    }

    private void log(PoolEvent event) {
        flight.hear(event);
        Level level = switch (event.kind()) {
            case EXHAUSTED, LEAK, OUTAGE, RETURNS_FAILING, NODE_DOWN, FAILOVER, TWO_PRIMARIES, SHARED_LIMIT ->
                Level.WARNING;
            case SETTING_CHANGED, OPERATION, RECOVERED, NODE_UP, NODE_DRAINED -> Level.INFO;
            default -> Level.DEBUG;
        };
        write(level, (event.message() + "\n" + event.details().getOrDefault("stack", "")).strip());
    }

    private void write(Level level, String text) {
        LOG.log(level, "Pool " + poolName + ": " + text);
    }

    private static void append(Deque<PoolEvent> events, PoolEvent event, int limit) {
        if (events.size() == limit) {
            events.removeFirst();
        }
        events.addLast(event);
    }

    /** One listener's events, in order. A slow listener loses its oldest events and delays nobody. */
    private final class Mailbox {
        private final Consumer<PoolEvent> listener;

        @GuardedBy("this")
        private final Deque<PoolEvent> backlog = new ArrayDeque<>();

        @GuardedBy("this")
        private boolean delivering;

        Mailbox(Consumer<PoolEvent> listener) {
            this.listener = listener;
        }

        synchronized void post(PoolEvent event) {
            append(backlog, event, BACKLOG);
            try {
                if (!delivering) {
                    scheduler.execute(this::deliver);
                    delivering = true;
                }
            } catch (OutOfMemoryError full) {
                // The event goes with the next one. Its publisher may be in the middle of a change.
            }
        }

        private synchronized @Nullable PoolEvent next() {
            delivering = !backlog.isEmpty();
            return backlog.pollFirst();
        }

        private void deliver() {
            for (PoolEvent event = next(); event != null; event = next()) {
                try {
                    listener.accept(event);
                } catch (Throwable failure) {
                    report(event, failure);
                }
            }
        }

        private void report(PoolEvent event, Throwable failure) {
            try {
                log(Level.WARNING, "A listener failed on " + event.kind() + ": " + failure);
            } catch (Throwable another) {
                // The heap is full, or the log is the listener that failed. Delivery must go on.
            }
        }
    }
}
