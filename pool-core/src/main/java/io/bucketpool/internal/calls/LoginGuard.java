package io.bucketpool.internal.calls;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.time.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a wrong password from causing a storm of logins. Where it could lock the account, the connector is stricter still.
 *
 * <p>A pool's first connect goes alone. After a refused login, the same credentials are tried again only for a
 * borrower, and seldom. The connector is asked more often whether they have changed, which costs no login.
 */
final class LoginGuard implements Guarded {
    private static final long FIRST_DELAY = SECONDS.toNanos(15);
    private static final long LONGEST_DELAY = SECONDS.toNanos(60);
    private static final long LOOK_FOR_A_BORROWER = MILLISECONDS.toNanos(500);
    private static final long LOOK_FOR_NOBODY = SECONDS.toNanos(5);

    private final PoolContext<?> pool;
    private final Dispatcher<?> dispatcher;

    /** A first connect that hangs must leave a borrower the time to be served by another. */
    @GuardedBy(HELD)
    private long aloneUntil;

    @GuardedBy(HELD)
    private boolean refused;

    @GuardedBy(HELD)
    private long delay;

    @GuardedBy(HELD)
    private long retryAt;

    @GuardedBy(HELD)
    private long lookedAt;

    @GuardedBy(HELD)
    private long timeoutsSeen;

    @GuardedBy(HELD)
    private @Nullable ConnectorCall<Boolean> look;

    LoginGuard(PoolContext<?> pool, Dispatcher<?> dispatcher) {
        this.pool = pool;
        this.dispatcher = dispatcher;
        this.aloneUntil = pool.database == null ? 0 : Scheduler.NEVER;
    }

    /** The most connects that may be under way. Ask only when one is wanted. */
    @GuardedBy(HELD)
    int atOnce(boolean worthALogin, long now) {
        if (aloneUntil == Scheduler.NEVER) {
            aloneUntil = now + pool.layout.settings.nanos(Setting.BORROW_TIMEOUT_MILLIS) / 4;
        }
        if (refused) {
            return mayRetry(now) || (worthALogin && now >= retryAt) ? 1 : 0;
        }
        return now < aloneUntil ? 1 : Integer.MAX_VALUE;
    }

    /** When the first connect is no longer waited for. */
    @GuardedBy(HELD)
    long due(long now) {
        return now < aloneUntil ? aloneUntil : Scheduler.NEVER;
    }

    @GuardedBy(HELD)
    void failed(Fault failure, boolean probe, long now) {
        refused = failure.refusal();
        if (refused) {
            delay = Math.max(FIRST_DELAY, Math.min(LONGEST_DELAY, probe ? 2 * delay : delay));
            retryAt = now + delay;
            lookedAt = now;
            look = null;
        }
    }

    @GuardedBy(HELD)
    void succeeded() {
        aloneUntil = 0;
        delay = 0;
        refused = false;
    }

    @GuardedBy(HELD)
    void allowRetry() {
        aloneUntil = pool.database == null ? 0 : Scheduler.NEVER;
        refused = false;
    }

    @GuardedBy(HELD)
    private boolean mayRetry(long now) {
        // A borrower that failed fast, or whose timeout is short, is gone before a round can see it wait.
        long timeouts = pool.timeouts.sum();
        boolean wanted = dispatcher.waiting() > 0 || timeouts != timeoutsSeen;
        timeoutsSeen = timeouts;
        if (look != null && look.isDone()) {
            refused = !Boolean.TRUE.equals(look.result());
            look = null;
        } else if (look == null && now - lookedAt >= (wanted ? LOOK_FOR_A_BORROWER : LOOK_FOR_NOBODY)) {
            look = ConnectorCall.call(pool, requireNonNull(pool.database)::hasNewCredentials);
            lookedAt = now;
        }
        return !refused || (wanted && now >= retryAt);
    }
}
