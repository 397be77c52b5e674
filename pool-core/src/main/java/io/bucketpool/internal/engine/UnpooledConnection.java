package io.bucketpool.internal.engine;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Connector;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.capacity.Reservation;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.lending.PoolContext;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** One connection outside the buckets. It counts toward {@code connectionLimit} until it has closed. */
public final class UnpooledConnection<C> implements AutoCloseable, Guarded {
    private final PoolContext<?> pool;
    private final Parts<?> parts;
    private final Housekeeper<?> housekeeper;
    private final Connector<C> connector;
    private final Reservation room;
    private final CompletableFuture<C> opened = new CompletableFuture<>();

    /** The owner has finished with the connection or given up on it. A round closes it, and tries again if it cannot. */
    private volatile boolean abandoned;

    @GuardedBy(HELD)
    private boolean closeBegun;

    UnpooledConnection(Parts<?> parts, Housekeeper<?> housekeeper, Connector<C> connector) {
        this.pool = parts.pool;
        this.parts = parts;
        this.housekeeper = housekeeper;
        this.connector = connector;
        this.room = new Reservation(pool, Reservation.Permit.WANTED, this::closeIfAbandoned);
    }

    void connect(Runnable onSuccess) throws Exception {
        long timeout = pool.layout.settings.connectTimeout();
        long deadline = pool.scheduler.nanos() + timeout;
        startWhenAdmitted(Duration.ofNanos(timeout), deadline);
        try {
            if (!parts.lock.await(opened::isDone, deadline)) {
                throw Fault.timedOut(timeout);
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

    /** Closes the connection, and aborts it if that takes more than a moment. Never throws. */
    @Override
    public void close() {
        abandon();
        try {
            long deadline = pool.scheduler.nanos() + pool.layout.settings.bypassAfter();
            if (!parts.lock.await(room::hasEnded, deadline)) {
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
            parts.reservations.add(room);
            housekeeper.runRound();
            if (!parts.lock.await(room::isAdmitted, deadline)) {
                throw new TimeoutException(
                        room.waitsFor.key() + " is reached, and no connection came back in time to make room");
            }
            ConnectorCall.run(pool, () -> open(timeout));
        } catch (Throwable e) {
            room.end();
            throw e;
        }
    }

    private void open(Duration timeout) {
        try {
            opened.complete(connector.open(timeout));
        } catch (Throwable failure) {
            room.end();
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
                room.end();
            }
        });
    }
}
