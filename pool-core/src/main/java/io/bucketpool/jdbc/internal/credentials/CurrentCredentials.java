package io.bucketpool.jdbc.internal.credentials;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.jdbc.internal.calls.TimedCall;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The newer of two: the credentials that an operator gave the running pool, and the password in its <i>store</i>, such as
 * {@code passwordFile}. The store is the newer once it gives something else than it did at the rotation.
 */
public final class CurrentCredentials {
    /** An operator may have rotated because the store is broken, so it is not waited for long. */
    private static final Duration WAIT_FOR_A_LOGIN = Duration.ofSeconds(2);

    private static final Duration WAIT_FOR_A_REPORT = Duration.ofMillis(250);

    private final Credentials configured;
    private final AtomicReference<State> state;
    private volatile @Nullable String lastStored;

    @GuardedBy("this")
    private @Nullable FutureTask<String> reading;

    /**
     * @param withStore the store, with the user whose password it holds
     * @param outdated what the store gave at the rotation, or null if it has never been read
     */
    private record State(
            Credentials inForce,
            Credentials withStore,
            @Nullable String outdated) {
        boolean isAheadOfStore() {
            return inForce.store() == null && withStore.store() != null;
        }
    }

    public CurrentCredentials(Credentials configured) {
        this.configured = configured;
        this.state = new AtomicReference<>(new State(configured, configured, null));
    }

    /** Those for a login that starts now, with the password read. It may block. */
    public Credentials read() throws SQLException {
        Credentials inForce = refresh(WAIT_FOR_A_LOGIN);
        Credentials read = inForce.asOfNow();
        if (inForce.store() != null) {
            lastStored = read.password();
        }
        return read;
    }

    /** Whether a restart would bring back other credentials. It may block for a moment. */
    public boolean areOnlyLive() {
        Credentials inForce = refresh(WAIT_FOR_A_REPORT);
        return !Objects.equals(inForce.user(), configured.user())
                || !Objects.equals(inForce.password(), configured.password());
    }

    /** Puts credentials in force that have been tested. */
    public void rotate(Credentials tested) {
        dropFinishedReading();
        String stored = configured.store() == null ? null : askStore(WAIT_FOR_A_LOGIN);
        String outdated = stored == null ? lastStored : stored;
        state.updateAndGet(before -> {
            State rotated = new State(tested, before.withStore(), outdated);
            return stored != null && stored.equals(tested.password()) ? overtaken(rotated, stored) : rotated;
        });
    }

    private Credentials refresh(Duration wait) {
        State before = Objects.requireNonNull(state.get());
        String stored = before.isAheadOfStore() ? askStore(wait) : null;
        if (stored != null && !stored.equals(before.outdated())) {
            state.compareAndSet(before, overtaken(before, stored));
        }
        return Objects.requireNonNull(state.get()).inForce();
    }

    /** A store that has been given the rotated password belongs to the rotated user from then on. */
    private State overtaken(State before, String stored) {
        Credentials next = stored.equals(before.inForce().password())
                ? new Credentials(before.inForce().user(), null, configured.store(), true)
                : before.withStore();
        return new State(next, next, null);
    }

    /** Null if it fails, is late or gives nothing, as a file does while it is being written. */
    private @Nullable String askStore(Duration wait) {
        try {
            String stored = startReading().get(wait.toNanos(), NANOSECONDS);
            dropFinishedReading();
            return stored == null || stored.isEmpty() ? null : stored;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return null;
        } catch (ExecutionException unreadable) {
            dropFinishedReading();
            return null;
        } catch (TimeoutException late) {
            return null;
        }
    }

    private synchronized void dropFinishedReading() {
        if (reading != null && reading.isDone()) {
            reading = null;
        }
    }

    /** A store that hangs keeps only one thread, and what a slow one gives late is used by whoever asks next. */
    private synchronized FutureTask<String> startReading() {
        if (reading == null) {
            Callable<String> store = Objects.requireNonNull(configured.store());
            FutureTask<String> next = new FutureTask<>(store);
            TimedCall.start(next);
            reading = next;
        }
        return reading;
    }
}
