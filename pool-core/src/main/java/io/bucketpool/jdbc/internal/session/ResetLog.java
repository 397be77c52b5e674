package io.bucketpool.jdbc.internal.session;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.SessionResets;
import io.bucketpool.internal.events.Events;
import java.lang.System.Logger.Level;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;

/** One pool's resets, for its operators. All SQL that it is given is masked. */
public final class ResetLog {
    private static final int TRACKED = 100;
    private static final int LISTED = 10;

    private final Events events;
    private final Set<String> reportedLocks = ConcurrentHashMap.newKeySet();
    private final AtomicReference<String> problem = new AtomicReference<>("");

    @GuardedBy("this")
    private final Map<String, Tally> byCause = new HashMap<>();

    @GuardedBy("this")
    private long count;

    /**
     * A newcomer to a full list displaces the lightest entry and starts from its weight, so a common cause cannot be kept
     * out by a stream of rare ones.
     */
    private record Tally(String cause, long count, long weight) {}

    ResetLog(Events events) {
        this.events = events;
    }

    public synchronized SessionResets read() {
        return new SessionResets(
                count,
                byCause.values().stream()
                        .sorted(Comparator.comparingLong(Tally::count).reversed())
                        .limit(LISTED)
                        .map(tally -> new SessionResets.Cause(tally.cause(), tally.count()))
                        .toList(),
                String.valueOf(problem.get()));
    }

    /** Returns how many resets this cause has had. */
    synchronized long add(String cause) {
        count++;
        Tally before = byCause.get(cause);
        if (before == null) {
            before = new Tally(cause, 0, byCause.size() < TRACKED ? 0 : removeLightest());
        }
        byCause.put(cause, new Tally(cause, before.count() + 1, before.weight() + 1));
        return before.count() + 1;
    }

    boolean wouldReportLock(String sql) {
        return reportedLocks.size() < TRACKED && !reportedLocks.contains(sql);
    }

    void lockEnded(String sql) {
        if (wouldReportLock(sql) && reportedLocks.add(sql)) {
            events.log(
                    Level.WARNING,
                    "A connection was closed while it held a lock, which has ended with it. To hold a lock, keep its"
                            + " connection open until you unlock. This is logged once for: " + sql);
        }
    }

    boolean hasProblem() {
        return !"".equals(problem.get());
    }

    void setBehindProxy(String sql) {
        String text =
                "A proxy shares the database's sessions among its clients, so the pool cannot reset one, and what SQL"
                        + " sets there reaches other clients. Use SET LOCAL in a transaction, or a lock that ends with one, in place of: "
                        + sql;
        if (problem.compareAndSet("", text)) {
            events.log(Level.WARNING, text);
        }
    }

    @GuardedBy("this")
    private long removeLightest() {
        Tally lightest = Collections.min(byCause.values(), Comparator.comparingLong(Tally::weight));
        byCause.remove(lightest.cause());
        return lightest.weight();
    }
}
