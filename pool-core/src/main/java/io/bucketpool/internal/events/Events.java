package io.bucketpool.internal.events;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Remembers a pool's recent events, and carries them to the log and to listeners on other threads. */
public final class Events {
    private static final System.Logger LOG = System.getLogger("io.bucketpool");
    private static final int REMEMBERED = 200;

    private static final long REPEAT_AFTER = TimeUnit.MINUTES.toNanos(1);

    public final Flight flight;

    private final String poolName;
    private final Scheduler scheduler;
    private final List<Mailbox<PoolEvent>> mailboxes = new CopyOnWriteArrayList<>();
    private final Mailbox<Runnable> deferredLines;
    private volatile Consumer<PoolEvent> history = event -> {};
    private volatile BooleanSupplier mustNotWait = () -> false;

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
        this.deferredLines = new Mailbox<>(scheduler, Runnable::run);
        addListener(this::log);
    }

    /** A thread for which this holds leaves its {@link #log} lines to a worker, since a log handler may stall. */
    public void deferLogWhile(BooleanSupplier holdsTheLock) {
        mustNotWait = holdsTheLock;
    }

    /** Unlike a listener, the history hears each event at once, and so loses none. It must not block. */
    public void recordIn(Consumer<PoolEvent> keeper) {
        history = keeper;
    }

    public void addListener(Consumer<PoolEvent> listener) {
        mailboxes.add(new Mailbox<>(scheduler, event -> {
            try {
                listener.accept(event);
            } catch (Throwable failure) {
                log(Level.WARNING, "A listener failed on " + event.kind() + ": " + failure);
            }
        }));
    }

    public void publish(PoolEvent.Kind kind, String message) {
        publish(kind, message, Map.of());
    }

    public synchronized void publish(PoolEvent.Kind kind, String message, Map<String, String> details) {
        PoolEvent event = new PoolEvent(++sequence, scheduler.epochMillis(), kind, SafeText.message(message), details);
        if (recent.size() == REMEMBERED) {
            recent.removeFirst();
        }
        recent.addLast(event);
        mailboxes.forEach(mailbox -> mailbox.post(event));
        history.accept(event);
    }

    /** For trouble that repeats: publishes at most one event of the kind a minute, and says whether it did. */
    public boolean publishUnlessRecent(PoolEvent.Kind kind, Supplier<String> message) {
        boolean due = claimTurn(kind);
        if (due) {
            // Not under the monitor, which a round may be waiting for: making the message can call the connector.
            publish(kind, message.get());
        }
        return due;
    }

    private synchronized boolean claimTurn(PoolEvent.Kind kind) {
        long now = scheduler.nanos();
        if (now < quietUntil.getOrDefault(kind, 0L)) {
            return false;
        }
        quietUntil.put(kind, now + REPEAT_AFTER);
        return true;
    }

    public synchronized List<PoolEvent> recent() {
        return List.copyOf(recent);
    }

    public void log(Level level, String message) {
        if (mustNotWait.getAsBoolean()) {
            deferredLines.post(() -> write(level, SafeText.message(message)));
        } else {
            write(level, SafeText.message(message));
        }
    }

    private void log(PoolEvent event) {
        flight.hear(event);
        Level level = switch (event.kind()) {
            case EXHAUSTED, LEAK, OUTAGE, RETURNS_FAILING, NODE_DOWN, FAILOVER, TWO_PRIMARIES, SHARED_LIMIT ->
                Level.WARNING;
            case SETTING_CHANGED, OPERATION, NESTED_BORROW, RECOVERED, NODE_UP, NODE_DRAINED, NODES_CHANGED ->
                Level.INFO;
            default -> Level.DEBUG;
        };
        write(level, (event.message() + "\n" + event.details().getOrDefault("stack", "")).strip());
    }

    private void write(Level level, String text) {
        LOG.log(level, "Pool " + poolName + ": " + text);
    }
}
