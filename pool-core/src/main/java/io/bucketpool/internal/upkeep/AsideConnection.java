package io.bucketpool.internal.upkeep;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.Connector;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.PoolContext;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;

/** One connection outside the buckets. It counts toward {@code connectionLimit} until it has closed. */
public final class AsideConnection<C> {
    private final PoolContext<?> pool;
    private final Housekeeper<?> housekeeper;
    private final Connector<C> connector;
    private final CompletableFuture<C> opened = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();

    /** Guarded by the pool's lock. */
    private boolean refunded;

    private AsideConnection(PoolContext<?> pool, Housekeeper<?> housekeeper, Connector<C> connector) {
        this.pool = pool;
        this.housekeeper = housekeeper;
        this.connector = connector;
    }

    public static <C> AsideConnection<C> connect(
            PoolContext<?> pool, Housekeeper<?> housekeeper, Connector<C> connector) throws Exception {
        long timeout = pool.layout.settings.connectTimeout();
        long deadline = pool.scheduler.nanos() + timeout;
        admit(housekeeper, deadline);
        AsideConnection<C> aside = new AsideConnection<>(pool, housekeeper, connector);
        ConnectorCall.run(pool, () -> aside.open(Duration.ofNanos(timeout)));
        try {
            if (!housekeeper.await(aside.opened::isDone, deadline)) {
                throw new TimeoutException(
                        "The connect did not finish within " + NANOSECONDS.toMillis(timeout) + " ms");
            }
            aside.opened.get();
            return aside;
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } catch (TimeoutException | InterruptedException e) {
            aside.closeWhenOpen();
            throw e;
        }
    }

    /** The connection. */
    public C connection() {
        return opened.join();
    }

    /** Closes the connection, and aborts it if that takes more than a moment. Never throws. */
    public void close() {
        closeWhenOpen();
        try {
            if (!housekeeper.await(() -> refunded, pool.scheduler.nanos() + pool.layout.settings.bypassAfter())) {
                end(() -> connector.abort(connection()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static void admit(Housekeeper<?> housekeeper, long deadline) throws InterruptedException, TimeoutException {
        housekeeper.change(now -> housekeeper.budget.wantAside());
        boolean admitted = false;
        try {
            admitted = housekeeper.await(housekeeper.budget::admitAside, deadline);
        } finally {
            if (!admitted) {
                housekeeper.change(now -> housekeeper.budget.endAside(false));
            }
        }
        if (!admitted) {
            throw new TimeoutException("connectionLimit is reached, and no connection came back in time to make room");
        }
    }

    private void open(Duration timeout) {
        try {
            opened.complete(connector.open(timeout));
        } catch (Throwable failure) {
            refund();
            opened.completeExceptionally(failure);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // A failed connect leaves nothing to close.
    private void closeWhenOpen() {
        if (closing.compareAndSet(false, true)) {
            opened.thenAccept(connection -> end(() -> connector.close(connection)));
        }
    }

    private void end(Step<?> how) {
        ConnectorCall.run(pool, () -> {
            try {
                how.run();
            } finally {
                refund();
            }
        });
    }

    private void refund() {
        housekeeper.change(now -> {
            if (!refunded) {
                refunded = true;
                housekeeper.budget.endAside(true);
            }
        });
    }
}
