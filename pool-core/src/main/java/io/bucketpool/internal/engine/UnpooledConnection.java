package io.bucketpool.internal.engine;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Connector;
import io.bucketpool.internal.buckets.PoolLock;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.capacity.ConnectionBudget;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.PoolContext;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** One connection outside the buckets. It counts toward {@code connectionLimit} until it has closed. */
public final class UnpooledConnection<C> {
    private final PoolContext<?> pool;
    private final Housekeeper<?> housekeeper;
    private final Connector<C> connector;
    private final ConnectionBudget.Claim claim;
    private final CompletableFuture<C> opened = new CompletableFuture<>();

    /** The owner has finished with the connection or given up on it. A round closes it, and tries again if it cannot. */
    private volatile boolean abandoned;

    @GuardedBy(PoolLock.HELD)
    private boolean closeBegun;

    UnpooledConnection(PoolContext<?> pool, Housekeeper<?> housekeeper, Connector<C> connector) {
        this.pool = pool;
        this.housekeeper = housekeeper;
        this.connector = connector;
        this.claim = new ConnectionBudget.Claim(
                ConnectionBudget.Permit.WANTED, this::closeIfAbandoned, pool.scheduler.nanos());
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
            abandon();
            throw e;
        }
    }

    public C connection() {
        return opened.join();
    }

    /** Closes the connection, and aborts it if that takes more than a moment. */
    public void close() {
        abandon();
        try {
            long deadline = pool.scheduler.nanos() + pool.layout.settings.bypassAfter();
            if (!housekeeper.lock.await(() -> claim.ended, deadline)) {
                end(() -> connector.abort(connection()));
                pool.events.log(Level.INFO, "A connection outside the buckets is aborted, since it is slow to close");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (OutOfMemoryError full) {
            // A round closes the connection all the same.
        }
    }

    private void startWhenAdmitted(Duration timeout, long deadline) throws InterruptedException, TimeoutException {
        try {
            housekeeper.budget.claim(claim);
            housekeeper.runRound();
            if (!housekeeper.lock.await(() -> claim.admitted, deadline)) {
                throw new TimeoutException((pool.shared.limit() > 0 ? "sharedLimit or " : "")
                        + "connectionLimit is reached, and no connection came back in time to make room");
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

    private void abandon() {
        abandoned = true;
        pool.alarm.ring();
    }

    @SuppressWarnings("GuardedBy") // A round calls it.
    private void closeIfAbandoned() {
        if (abandoned && !closeBegun && opened.isDone() && !opened.isCompletedExceptionally()) {
            end(() -> connector.close(connection()));
            closeBegun = true;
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
