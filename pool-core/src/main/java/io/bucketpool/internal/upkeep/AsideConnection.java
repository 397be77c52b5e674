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
    private final ConnectionBudget.Claim claim = new ConnectionBudget.Claim();
    private final CompletableFuture<C> opened = new CompletableFuture<>();
    private final AtomicBoolean closing = new AtomicBoolean();

    AsideConnection(PoolContext<?> pool, Housekeeper<?> housekeeper, Connector<C> connector) {
        this.pool = pool;
        this.housekeeper = housekeeper;
        this.connector = connector;
    }

    void connect(Runnable onSuccess) throws Exception {
        long timeout = pool.layout.settings.connectTimeout();
        long deadline = pool.scheduler.nanos() + timeout;
        startWhenAdmitted(Duration.ofNanos(timeout), deadline);
        try {
            if (!housekeeper.lock.await(opened::isDone, deadline)) {
                throw new TimeoutException(
                        "The connect did not finish within " + NANOSECONDS.toMillis(timeout) + " ms");
            }
            opened.get();
            onSuccess.run();
        } catch (ExecutionException e) {
            throw e.getCause() instanceof Exception cause ? cause : e;
        } catch (Throwable e) {
            closeWhenOpen();
            throw e;
        }
    }

    public C connection() {
        return opened.join();
    }

    /** Closes the connection, and aborts it if that takes more than a moment. */
    public void close() {
        closeWhenOpen();
        try {
            long deadline = pool.scheduler.nanos() + pool.layout.settings.bypassAfter();
            if (!housekeeper.lock.await(() -> claim.ended, deadline)) {
                end(() -> connector.abort(connection()));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void startWhenAdmitted(Duration timeout, long deadline) throws InterruptedException, TimeoutException {
        try {
            housekeeper.budget.claim(claim);
            housekeeper.runRound();
            if (!housekeeper.lock.await(() -> claim.admitted, deadline)) {
                throw new TimeoutException(
                        "connectionLimit is reached, and no connection came back in time to make room");
            }
            ConnectorCall.run(pool, () -> open(timeout));
        } catch (Throwable e) {
            claim.ended = true;
            pool.alarm.ring();
            throw e;
        }
    }

    private void open(Duration timeout) {
        try {
            opened.complete(connector.open(timeout));
        } catch (Throwable failure) {
            claim.ended = true;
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
                claim.ended = true;
            }
        });
    }
}
