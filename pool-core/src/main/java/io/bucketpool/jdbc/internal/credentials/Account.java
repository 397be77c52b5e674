package io.bucketpool.jdbc.internal.credentials;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.internal.calls.Errors;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Quirk;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;

/**
 * Keeps a wrong password from locking the account on one server. Every login that the pool causes there passes through.
 *
 * <p>Logins take turns, since any of them may be the first to meet a changed password. If the queue would take long, it is
 * let go all together at the moment when a login has been accepted. A password that was refused is not sent again until
 * its delay is over, and whoever asks meanwhile is given the old refusal.
 */
public final class Account {
    private static final long FIRST_DELAY = SECONDS.toNanos(15);
    private static final long LONGEST_DELAY = MINUTES.toNanos(20);
    private static final int DELAY_GROWTH = 4;
    private static final long LONGEST_QUEUE = MILLISECONDS.toNanos(500);

    /** A login that takes this long, and twice as long as the last, may hang. The next one no longer waits for it. */
    private static final long LEAST_PATIENCE = SECONDS.toNanos(2);

    private static final Duration CANCEL_WAIT = Duration.ofSeconds(5);
    private static final int MOST_REMEMBERED = 16;

    private final LongSupplier clock;
    private volatile Dialect dialect;

    @GuardedBy("this")
    private final Map<Credentials, RefusedLogin> refusals = new LinkedHashMap<>();

    /** When each login that is under way began, oldest first. */
    @GuardedBy("this")
    private final List<Long> underWay = new ArrayList<>();

    @GuardedBy("this")
    private int waiting;

    /** How often the whole queue has been let go. */
    @GuardedBy("this")
    private long releases;

    @GuardedBy("this")
    private long lastTook;

    private record RefusedLogin(SQLException error, long delay, long retryAt) {}

    public Account(Dialect dialect, LongSupplier clock) {
        this.dialect = dialect;
        this.clock = clock;
    }

    /** A URL may hide which database it leads to, until a login has shown it. */
    public void reached(Dialect actual) {
        dialect = actual;
    }

    /** Logs in, after waiting for a turn no longer than the limit. */
    public <T> T logIn(Credentials who, Duration limit, Call<Credentials, T, SQLException> login) throws SQLException {
        return dialect.has(Quirk.NEVER_LOCKS_ACCOUNTS) ? login.on(who) : inTurn(who, limit, true, login);
    }

    /** For a driver's cancel, which logs in only if there is something to cancel. So its success clears no refusal. */
    public void cancel(Credentials who, Step<SQLException> cancel) throws SQLException {
        inTurn(who, CANCEL_WAIT, false, same -> {
            cancel.run();
            return true;
        });
    }

    public synchronized boolean hasRefused(Credentials who) {
        return refusals.containsKey(who);
    }

    /** Ends the present delays, though not their growth. */
    public synchronized void allowRetry() {
        long now = clock.getAsLong();
        refusals.replaceAll((who, last) -> new RefusedLogin(last.error(), last.delay(), now));
    }

    private <T> T inTurn(Credentials who, Duration limit, boolean proves, Call<Credentials, T, SQLException> login)
            throws SQLException {
        Long startedAt = awaitTurn(who, limit);
        try {
            T result = login.on(who);
            succeeded(who, startedAt, proves);
            return result;
        } catch (SQLException e) {
            if (Errors.anyMatch(e, dialect::isLoginRefusal)) {
                refused(who, e);
            }
            throw e;
        } finally {
            endTurn(startedAt);
        }
    }

    private synchronized Long awaitTurn(Credentials who, Duration limit) throws SQLException {
        long deadline = clock.getAsLong() + limit.toNanos();
        long releasesBefore = releases;
        waiting++;
        try {
            while (true) {
                long now = clock.getAsLong();
                RefusedLogin last = refusals.get(who);
                if (last != null && last.retryAt() - now > 0) {
                    throw stillRefused(last, now);
                }
                long wait = timeToTurn(last != null, now);
                if (wait <= 0 || (last == null && releases != releasesBefore)) {
                    Long startedAt = now;
                    underWay.add(startedAt);
                    return startedAt;
                }
                if (deadline - now <= 0) {
                    throw new LoginNotTried(
                            "The login was not tried, since earlier ones have had no answer", "08001", null);
                }
                NANOSECONDS.timedWait(this, Math.min(wait, deadline - now));
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new LoginNotTried("The login was not tried, since its thread was interrupted", "08001", e);
        } finally {
            waiting--;
        }
    }

    /** Some databases answer a wrong password late on purpose, so a retry waits for as long as it must. */
    @GuardedBy("this")
    private long timeToTurn(boolean isRetry, long now) {
        if (underWay.isEmpty()) {
            return 0;
        }
        long patience = isRetry ? LONGEST_DELAY : Math.max(LEAST_PATIENCE, 2 * lastTook);
        return underWay.get(underWay.size() - 1) + patience - now;
    }

    /** A cancel that did not log in takes no time, and so lets no queue go. */
    private synchronized void succeeded(Credentials who, long startedAt, boolean surelyLoggedIn) {
        long took = clock.getAsLong() - startedAt;
        if (surelyLoggedIn) {
            refusals.remove(who);
            // The database counts from nothing again, and a password that came too early may yet become the right one.
            long now = startedAt + took;
            refusals.replaceAll((other, last) -> Objects.equals(other.user(), who.user())
                    ? new RefusedLogin(last.error(), last.delay(), now)
                    : last);
            lastTook = took;
        }
        if (waiting * took > LONGEST_QUEUE) {
            releases++;
        }
    }

    /** Logins that were let go together and fail together are one piece of news. */
    private synchronized void refused(Credentials who, SQLException error) {
        long now = clock.getAsLong();
        RefusedLogin last = refusals.get(who);
        if (last == null || last.retryAt() - now <= 0) {
            long delay = last == null ? FIRST_DELAY : Math.min(LONGEST_DELAY, DELAY_GROWTH * last.delay());
            refusals.remove(who);
            refusals.put(who, new RefusedLogin(error, delay, now + delay));
        }
        if (refusals.size() > MOST_REMEMBERED) {
            refusals.remove(refusals.keySet().iterator().next());
        }
    }

    private synchronized void endTurn(Long startedAt) {
        underWay.remove(startedAt);
        notifyAll();
    }

    private static SQLException stillRefused(RefusedLogin last, long now) {
        String left = Times.words(1_000 * (NANOSECONDS.toSeconds(last.retryAt() - now) + 1));
        return new LoginNotTried(
                last.error().getMessage()
                        + ". To keep the account from being locked, this password is not sent again for " + left
                        + ", or until testConnection or flush",
                "28000",
                last.error());
    }
}
