package io.bucketpool.internal.recording;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.history.Entry;
import io.bucketpool.internal.history.Incident;
import io.bucketpool.internal.history.Scene;
import io.bucketpool.internal.history.Story;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.time.Scheduler;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the incidents in a pool's looks. A worker describes each at its worst, since that calls the connector. A round may take the
 * monitor, so the worker holds it only to hand in its scene.
 */
final class Incidents {
    private static final long LONG_WAIT = MILLISECONDS.toNanos(Incident.LONG_WAIT);

    /** Trouble that comes back within this time is the same incident. */
    private static final long CALM = SECONDS.toNanos(30);

    /** So often its record is brought up to date. */
    private static final long RECORD_EVERY = SECONDS.toNanos(5);

    /** A later moment takes the place of the worst only if it is this much worse, which keeps the scenes few. */
    private static final double WORSE = 1.25;

    private final PoolContext<?> pool;
    private final Consumer<Entry> history;
    private final Supplier<Optional<Scene>> camera;
    private @Nullable Trouble open;
    private boolean describing;

    /** The incident in hand. */
    private static final class Trouble {
        final long start;
        final Look before;

        /** The last look that found trouble, and the last of all. */
        Look troubled;

        Look latest;
        long longestWait;
        double severity = -1;
        long describedAt;
        long recordedAt;
        Scene worst;
        Incident.State state = Incident.State.GOING_ON;

        Trouble(long start, Look before, Look look, String cause) {
            this.start = start;
            this.before = before;
            this.troubled = look;
            this.latest = look;
            this.recordedAt = look.now();
            this.worst = new Scene(look.time(), cause, look.inUse(), look.waiting(), "", List.of());
        }
    }

    /** @param camera describes the pool, unless nothing is wrong with it any more */
    Incidents(PoolContext<?> pool, Consumer<Entry> history, Supplier<Optional<Scene>> camera) {
        this.pool = pool;
        this.history = history;
        this.camera = camera;
    }

    /** Returns when it must look again. */
    synchronized long add(Look last, Look look) {
        boolean troubled = look.oldestWait() >= LONG_WAIT
                || look.failures() > last.failures()
                || look.waits().late() > last.waits().late();
        Trouble trouble = open;
        if (troubled) {
            follow(trouble == null ? begin(last, look) : trouble, look);
        } else if (trouble != null) {
            calm(trouble, look);
        }
        // A wait that turns long is thus seen while it lasts, with those who hold the pool.
        long due = look.waiting() > 0 && look.oldestWait() < LONG_WAIT
                ? look.now() + Math.max(LONG_WAIT / 10, LONG_WAIT - look.oldestWait())
                : Scheduler.NEVER;
        trouble = open;
        return trouble == null
                ? due
                : Math.min(
                        due, trouble.troubled.now() + (trouble.state == Incident.State.ENDED ? CALM : 2 * LONG_WAIT));
    }

    /** For a pool that closes. */
    synchronized void end() {
        Trouble trouble = open;
        if (trouble != null) {
            boolean goesOn = trouble.latest.oldestWait() >= LONG_WAIT
                    || (trouble.state == Incident.State.GOING_ON && trouble.troubled.isStopped());
            trouble.state = goesOn ? Incident.State.CUT_SHORT : Incident.State.ENDED;
            record(trouble);
            open = null;
        }
    }

    private Trouble begin(Look last, Look look) {
        long waited = Math.max(look.oldestWait(), look.waits().longest());
        Trouble trouble = new Trouble(look.time() - NANOSECONDS.toMillis(waited), last, look, likelyCause(last, look));
        open = trouble;
        return trouble;
    }

    /** For trouble that is over before a worker can describe it. */
    private String likelyCause(Look last, Look look) {
        if (!pool.lastFailure.isEmpty()) {
            return "A borrower failed, since " + pool.lastFailure + ".";
        }
        return look.open() > last.open() || last.open() == 0
                ? "Borrowers waited for new connections."
                : "It was over before the pool could look.";
    }

    private void follow(Trouble trouble, Look look) {
        boolean resumed = trouble.state != Incident.State.GOING_ON;
        trouble.state = Incident.State.GOING_ON;
        trouble.troubled = look;
        trouble.latest = look;
        trouble.longestWait = Math.max(
                trouble.longestWait, Math.max(look.oldestWait(), look.waits().longest()));
        // Where borrowers fail at once, the more have failed the worse it is.
        double severity = look.waiting() > 0
                ? (double) look.waiting() * (double) look.oldestWait()
                : (double) (look.failures() - trouble.before.failures()) * (double) LONG_WAIT / 100;
        boolean due = trouble.describedAt == 0 || look.now() - trouble.describedAt >= LONG_WAIT;
        if (due && !describing && severity > WORSE * trouble.severity) {
            pool.scheduler.execute(() -> describe(trouble, severity));
            describing = true;
            trouble.describedAt = look.now();
        } else if (resumed || look.now() - trouble.recordedAt >= RECORD_EVERY) {
            record(trouble);
        }
    }

    private void calm(Trouble trouble, Look look) {
        trouble.latest = look;
        long calmFor = look.now() - trouble.troubled.now();
        if (calmFor >= 2 * LONG_WAIT && trouble.state == Incident.State.GOING_ON) {
            trouble.state = Incident.State.ENDED;
            record(trouble);
        }
        if (calmFor >= CALM) {
            open = null;
            pool.lastFailure = "";
            Incident incident = incident(trouble);
            pool.events.log(Level.INFO, Story.length(incident) + ". " + Story.harm(incident));
        }
    }

    private void describe(Trouble trouble, double severity) {
        Optional<Scene> scene = Optional.empty();
        try {
            scene = camera.get();
        } catch (RuntimeException | Error failure) {
            // The heap is full, or the connector is at fault. A later look asks again.
        } finally {
            keep(trouble, severity, scene);
        }
    }

    private synchronized void keep(Trouble trouble, double severity, Optional<Scene> scene) {
        describing = false;
        if (scene.isPresent()) {
            trouble.worst = scene.get();
            trouble.severity = severity;
        }
        record(trouble);
    }

    private void record(Trouble trouble) {
        history.accept(incident(trouble));
        trouble.recordedAt = trouble.latest.now();
    }

    private static Incident incident(Trouble trouble) {
        Look from = trouble.before;
        Look to = trouble.troubled;
        return new Incident(
                trouble.start,
                Math.max(trouble.start, to.time()),
                trouble.state,
                to.waits().late() - from.waits().late(),
                to.timeouts() - from.timeouts(),
                to.refusals() - from.refusals(),
                trouble.state == Incident.State.ENDED ? 0 : to.waiting(),
                NANOSECONDS.toMillis(trouble.longestWait),
                trouble.worst);
    }
}
