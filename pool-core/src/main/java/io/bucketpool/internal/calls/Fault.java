package io.bucketpool.internal.calls;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import java.net.NoRouteToHostException;
import java.net.SocketTimeoutException;
import java.util.Objects;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * All that upkeep needs to know of a failed call. An exception's methods are a driver's code or a user's, so they are
 * called on the worker that caught it, and never under the pool's lock.
 *
 * @param thrown only to be passed on, as the cause of a borrower's timeout
 * @param text fit to be shown
 * @param refusal whether the database refused the credentials
 * @param silence whether the network gave no answer
 */
public record Fault(Throwable thrown, String text, boolean refusal, boolean silence) {
    private static final int DEEPEST_CAUSE = 20;

    /** Never under the lock. */
    static Fault of(PoolContext<?> pool, Throwable thrown) {
        boolean refusal = pool.database != null && pool.database.isRefusal(thrown);
        boolean silence = Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .anyMatch(cause -> cause instanceof NoRouteToHostException || cause instanceof SocketTimeoutException);
        return new Fault(thrown, SafeText.message(thrown.toString()), refusal, silence);
    }

    /** For an exception whose own methods fail. It calls none of them. */
    static Fault unreadable(Throwable thrown) {
        return new Fault(thrown, thrown.getClass().getName(), false, false);
    }

    /** For an exception that the pool has made itself, such as a timeout. */
    public static Fault ofOurs(Exception own) {
        return new Fault(own, own.toString(), false, false);
    }

    /** For a connect that has outlasted its timeout. */
    public static Fault overdue(long timeout) {
        return ofOurs(timedOut(timeout));
    }

    public static TimeoutException timedOut(long timeout) {
        return new TimeoutException("The connect did not finish within " + Times.words(NANOSECONDS.toMillis(timeout)));
    }

    @Override
    public String toString() {
        return text;
    }
}
