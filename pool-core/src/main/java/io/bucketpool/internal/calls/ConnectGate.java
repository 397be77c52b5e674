package io.bucketpool.internal.calls;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.PoolEvent;
import io.bucketpool.Setting;
import io.bucketpool.internal.buckets.Guarded;
import io.bucketpool.internal.lending.Dispatcher;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Node;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Knows whether connects to one node are failing, and how many may be tried. */
public final class ConnectGate implements Guarded {
    private static final long SHUNNED_FOR = SECONDS.toNanos(30);
    private static final long FIRST_DELAY = MILLISECONDS.toNanos(100);
    private static final long LONGEST_DELAY = SECONDS.toNanos(5);

    private final PoolContext<?> pool;
    private final Node node;
    private final LoginGuard logins;

    /** An operator has asked for a login, and the connector has yet to hear of it. */
    private final AtomicBoolean loginAllowed = new AtomicBoolean();

    @GuardedBy(HELD)
    private long delay;

    @GuardedBy(HELD)
    private long retryAt;

    @GuardedBy(HELD)
    private boolean announced;

    /** The last connect failed, so the next is a probe. Unlike {@link #failure}, only a success clears it. */
    @GuardedBy(HELD)
    private boolean failing;

    @GuardedBy(HELD)
    private long failedAt;

    /** The last failure, until a connect works or none is wanted. */
    @GuardedBy(HELD)
    public @Nullable Throwable failure;

    @GuardedBy(HELD)
    public String lastError = "";

    public ConnectGate(PoolContext<?> pool, Dispatcher<?> dispatcher, Node node) {
        this.pool = pool;
        this.node = node;
        this.logins = new LoginGuard(pool, dispatcher);
    }

    @GuardedBy(HELD)
    public boolean isFailing() {
        return failing;
    }

    /** Whether a node that answers, but refuses further connections, is to be passed over. */
    @GuardedBy(HELD)
    public boolean isShunned(long now) {
        return failing && now - failedAt <= SHUNNED_FOR;
    }

    /**
     * The most connects that may be under way. Ask only when one is wanted.
     *
     * @param worthALogin whether a refused login is to be tried again in time, even if no borrower needs it
     */
    @GuardedBy(HELD)
    public int atOnce(boolean worthALogin, long now) {
        int allowed = logins.atOnce(worthALogin, now);
        return failing ? Math.min(allowed, now >= retryAt ? 1 : 0) : allowed;
    }

    /** Whether the credentials were refused, and are not to be sent again yet. Ask only when a login is wanted. */
    @GuardedBy(HELD)
    public boolean isRefusing(long now) {
        return logins.atOnce(false, now) == 0;
    }

    /** When more may be allowed. */
    @GuardedBy(HELD)
    public long due(long now) {
        return failing && retryAt > now ? retryAt : logins.due(now);
    }

    /** Cuts the present delay down to this. */
    @GuardedBy(HELD)
    public void hurry(long longestDelay) {
        retryAt = Math.min(retryAt, failedAt + longestDelay);
    }

    /** Only a failed probe lengthens the delay: a whole bucket that fails together is one piece of news. */
    @GuardedBy(HELD)
    public void failed(Fault cause, boolean probe, long from) {
        // Short enough that a borrower who is waiting when the outage ends is still served.
        long halfTimeout = pool.layout.settings.nanos(Setting.BORROW_TIMEOUT_MILLIS) / 2;
        delay = Math.max(FIRST_DELAY, Math.min(probe ? delay * 2 : delay, Math.min(LONGEST_DELAY, halfTimeout)));
        retryAt = from + pool.jitter.forRetry(delay);
        failedAt = pool.scheduler.nanos();
        failing = true;
        failure = cause.thrown();
        logins.failed(cause, probe, from);
        lastError = cause.text();
        announced |=
                pool.events.publishUnlessRecent(PoolEvent.Kind.OUTAGE, () -> connects() + " are failing: " + cause);
    }

    /** For a connect that was given up already. Some databases answer a wrong password late on purpose. */
    @GuardedBy(HELD)
    public void failedLate(Fault cause, boolean probe, long now) {
        if (cause.refusal()) {
            logins.failed(cause, probe, now);
        }
    }

    @GuardedBy(HELD)
    public void succeeded() {
        delay = 0;
        failing = false;
        failure = null;
        logins.succeeded();
        if (announced) {
            announced = false;
            pool.events.publish(PoolEvent.Kind.RECOVERED, connects() + " work again");
        }
    }

    /** An operator has asked for new connections, perhaps with a new password. That is worth one login. */
    @GuardedBy(HELD)
    public void allowLogin() {
        logins.allowRetry();
        loginAllowed.set(true);
    }

    /** As {@link #allowLogin}, with no delay before it. */
    @GuardedBy(HELD)
    public void retryNow() {
        allowLogin();
        hurry(0);
    }

    /** Runs on a worker. */
    public void beforeLogin() {
        if (loginAllowed.getAndSet(false) && pool.database != null) {
            pool.database.allowLogin(node.name);
        }
    }

    private String connects() {
        return "Connects" + node.after("to");
    }
}
