package io.bucketpool.internal.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.calls.ConnectorCall;
import io.bucketpool.internal.calls.Fault;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Health;
import io.bucketpool.internal.time.Scheduler;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Tells a node that is slow from one that is silent, while its {@link NodeWatch} waits for an answer.
 *
 * <p>The signs are those by which a long call is judged. A connection that passes a check shows that the database works, so
 * only the login is slow. An answered {@linkplain Control#knock knock} shows less: a proxy that is full gives one, and so
 * does a proxy whose database has gone. Such a node is <i>busy</i>. Another is preferred to it, but it loses nothing else.
 */
final class LifeSigns implements Guarded {
    private static final long NEVER = Scheduler.NEVER;
    private static final long LATE = SECONDS.toNanos(1);
    private static final long PATIENCE = Control.PATIENCE.toNanos();

    /** Soon enough for a sign to be there when the answer is late. */
    private static final long PROBE_AFTER = MILLISECONDS.toNanos(400);

    /** Until the next knock has surely had its answer or missed it. */
    private static final long KNOCK_LASTS = 2 * LATE;

    private final PoolContext<?> pool;
    private final Node node;

    /** When the first of the questions that are still unanswered was put. A prompt error counts as an answer here. */
    @GuardedBy(HELD)
    private long askedAt = NEVER;

    /** When the connection was lost, and how long its successor's login is expected to take. */
    @GuardedBy(HELD)
    private long lostAt = NEVER;

    @GuardedBy(HELD)
    private long usualLogin;

    /** When the first of the logins began that have met only silence. */
    @GuardedBy(HELD)
    private long dialledAt = NEVER;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<Boolean> knock;

    @GuardedBy(HELD)
    private long knockedAt = -PATIENCE;

    @GuardedBy(HELD)
    private long knockAnsweredAt = -PATIENCE;

    /** A knock has had no answer since the node last gave one. Whatever waited then may be lost. */
    @GuardedBy(HELD)
    private boolean knockMissed;

    @GuardedBy(HELD)
    private long checksAskedAt = -PATIENCE;

    LifeSigns(PoolContext<?> pool, Node node) {
        this.pool = pool;
        this.node = node;
    }

    @GuardedBy(HELD)
    void asked(long now) {
        askedAt = Math.min(askedAt, now);
    }

    @GuardedBy(HELD)
    void dialled(long now) {
        dialledAt = Math.min(dialledAt, now);
    }

    @GuardedBy(HELD)
    void lost(Fault fault, long usualLoginTime, long now) {
        askedAt = fault.silence() || now - askedAt >= LATE ? askedAt : NEVER;
        lostAt = now;
        usualLogin = usualLoginTime;
    }

    /** The node has answered, if only to refuse. */
    @GuardedBy(HELD)
    void clear() {
        askedAt = NEVER;
        lostAt = NEVER;
        dialledAt = NEVER;
        knock = null;
        knockMissed = false;
    }

    /** For a node whose last word was an answer. */
    @GuardedBy(HELD)
    Health health(long now) {
        long quiet = now - quietSince();
        return quiet < LATE ? Health.WELL : quiet < PATIENCE || isBusy(now) ? Health.SILENT : Health.DOWN;
    }

    @GuardedBy(HELD)
    boolean isBusy(long now) {
        return !knockMissed && knockAnsweredAt >= Math.min(askedAt, lostAt) && now - knockAnsweredAt < KNOCK_LASTS;
    }

    /** Whether an open connection has fallen silent, and nothing at all has answered since logins began this long ago. */
    @GuardedBy(HELD)
    boolean isUnreachableFor(long time, long now) {
        // Time alone shows nothing, since this JVM may have been paused.
        return askedAt != NEVER
                && knockMissed
                && now - Math.max(dialledAt, Math.max(knockAnsweredAt, node.checkedAt)) >= time;
    }

    @GuardedBy(HELD)
    void collect(long now) {
        if (knock != null && knock.isDone()) {
            boolean answered = Boolean.TRUE.equals(knock.result());
            knockAnsweredAt = answered ? now : knockAnsweredAt;
            knockMissed |= !answered;
            knock = null;
        }
    }

    /**
     * Looks for signs while a question or a login is waiting. Returns when to look again.
     *
     * @param last the latest connection to the node, open or not
     */
    @GuardedBy(HELD)
    long probe(Control last, long now) {
        long since = Math.min(askedAt, lostAt);
        if (since == NEVER) {
            return NEVER;
        }
        long knockAt = Math.max(since + PROBE_AFTER, knockedAt + (knockMissed ? PATIENCE : PROBE_AFTER));
        if (knock == null && now >= knockAt) {
            knock = ConnectorCall.call(pool, () -> last.knock(Duration.ofNanos(LATE)));
            knockedAt = now;
        }
        // Checks would only join the queue that a question is in.
        if (askedAt == NEVER && now >= Math.max(since, checksAskedAt) + PROBE_AFTER) {
            node.suspect();
            checksAskedAt = now;
            pool.alarm.ring();
        }
        long checksAt = askedAt == NEVER ? Math.max(since, checksAskedAt) + PROBE_AFTER : NEVER;
        long lateAt = quietSince() + LATE;
        return Math.min(Math.min(knock == null ? knockAt : NEVER, checksAt), now < lateAt ? lateAt : NEVER);
    }

    @GuardedBy(HELD)
    private long quietSince() {
        return Math.min(askedAt, lostAt == NEVER ? NEVER : Math.max(lostAt + usualLogin, node.checkedAt));
    }
}
