package io.bucketpool.console.tab;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.bucketpool.console.remote.Failure;
import io.bucketpool.console.remote.HistoryReading;
import io.bucketpool.console.remote.Pool;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.management.MBeanServerConnection;
import javax.swing.SwingUtilities;
import org.jspecify.annotations.Nullable;

/** Makes the tab's JMX calls off the Swing thread, and brings their outcomes back to it. */
final class BackgroundCalls implements AutoCloseable {
    /** Hears the outcome of each refresh, on the Swing thread. */
    interface Listener {
        /** The reading is null while the chosen pool does not exist. */
        void refreshed(List<String> pools, @Nullable Reading reading);

        void failed(Failure failure);

        /** Follows the first reading of a pool, and then only some. */
        void recalled(HistoryReading history);

        void notRecalled(Failure failure);
    }

    private static final int READINGS_FOR_A_HISTORY = 10;

    private final Supplier<MBeanServerConnection> connection;
    private final Duration interval;
    private final ScheduledExecutorService reader = Executors.newSingleThreadScheduledExecutor(BackgroundCalls::daemon);

    /** An operation may wait for the database, and must hold up neither the readings nor another operation. */
    private final ExecutorService operator = Executors.newCachedThreadPool(BackgroundCalls::daemon);

    /** It changes only at the operator's word, so that a button never acts on a pool that took another's place. */
    private volatile @Nullable String chosen;

    private volatile @Nullable Listener listener;

    /** A history may take long over a slow link, so it is read beside the readings, and one at a time. */
    private final AtomicBoolean recalling = new AtomicBoolean();

    /** The reader's alone. Kept between refreshes, since it remembers its attributes' descriptions. */
    private @Nullable Pool pool;

    /** The reader's alone. */
    private int readingsUntilHistory;

    BackgroundCalls(Supplier<MBeanServerConnection> connection, Duration interval) {
        this.connection = connection;
        this.interval = interval;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // refresh reports its own failures.
    void start(Listener listener) {
        this.listener = listener;
        reader.scheduleWithFixedDelay(this::refresh, 0, interval.toMillis(), MILLISECONDS);
    }

    void choose(String name) {
        chosen = name;
        refreshNow();
    }

    /** Runs an operation on the named pool. Exactly one of the two callbacks follows. */
    void ask(String poolName, Function<Pool, String> operation, Consumer<String> done, Consumer<Failure> refused) {
        operator.execute(() -> {
            try {
                String report = operation.apply(new Server(connection.get()).pool(poolName));
                SwingUtilities.invokeLater(() -> done.accept(report));
            } catch (RuntimeException e) {
                SwingUtilities.invokeLater(() -> refused.accept(Failure.of(e)));
            }
        });
    }

    /** The history too, which has the change that was just made. */
    void refreshNow() {
        if (!reader.isShutdown()) {
            reader.execute(() -> {
                readingsUntilHistory = 0;
                refresh();
            });
        }
    }

    private void refresh() {
        try {
            List<Pool> pools = new Server(connection.get()).pools();
            List<String> names = pools.stream().map(Pool::name).toList();
            if (chosen == null && !names.isEmpty()) {
                chosen = names.get(0);
            }
            String name = chosen;
            int index = name == null ? -1 : names.indexOf(name);
            if (index < 0) {
                pool = null;
            } else if (pool == null || !pool.name().equals(name)) {
                pool = pools.get(index);
                readingsUntilHistory = 0;
            }
            Reading reading = pool == null ? null : pool.read();
            tell(heard -> {
                if (name == null || name.equals(chosen)) {
                    heard.refreshed(names, reading);
                }
            });
            if (pool != null && --readingsUntilHistory <= 0 && recalling.compareAndSet(false, true)) {
                readingsUntilHistory = READINGS_FOR_A_HISTORY;
                Pool from = pool;
                operator.execute(() -> recall(from));
            }
        } catch (RuntimeException e) {
            pool = null;
            tell(heard -> heard.failed(Failure.of(e)));
        }
    }

    private void recall(Pool from) {
        try {
            HistoryReading history = from.history();
            tellOf(from, heard -> heard.recalled(history));
        } catch (Failure failure) {
            tellOf(from, heard -> heard.notRecalled(failure));
        } finally {
            recalling.set(false);
        }
    }

    private void tellOf(Pool from, Consumer<Listener> news) {
        tell(heard -> {
            if (from.name().equals(chosen)) {
                news.accept(heard);
            }
        });
    }

    private void tell(Consumer<Listener> news) {
        Listener heard = listener;
        if (heard != null) {
            SwingUtilities.invokeLater(() -> news.accept(heard));
        }
    }

    @Override
    public void close() {
        reader.shutdownNow();
        operator.shutdown();
    }

    private static Thread daemon(Runnable work) {
        Thread thread = new Thread(work, "Buckets tab");
        thread.setDaemon(true);
        return thread;
    }
}
