package io.bucketpool.console.cli;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.words.CallerWords;
import io.bucketpool.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** A pool's callers as lines for a terminal. */
final class CallerReports {
    private CallerReports() {}

    /** A name comes last and what is rare goes under it, so that most lines fit a terminal. */
    static List<String> callers(Reading reading) {
        PoolSnapshot pool = reading.snapshot();
        List<CallerSnapshot> callers = pool.callers().callers();
        List<String> table = Table.of(
                CallerWords.HEADINGS.stream()
                        .map(heading -> heading.toUpperCase(Locale.ROOT))
                        .toList(),
                callers.stream().map(CallerWords::row).toList());
        List<String> lines = new ArrayList<>();
        lines.add(pool.name() + ": " + pool.inUse() + " of " + pool.effectiveMaxPoolSize() + " in use, "
                + pool.waiting() + " waiting");
        lines.addAll(table.stream().limit(1).toList());
        for (int i = 0; i < callers.size(); i++) {
            CallerSnapshot caller = callers.get(i);
            lines.add(table.get(i + 1));
            if (!CallerWords.remarks(caller).isEmpty()) {
                lines.add("         " + CallerWords.remarks(caller));
            }
            if (!caller.frames().isEmpty() && !caller.method().equals(caller.name())) {
                lines.add("         limit takes it as " + caller.method());
            }
        }
        CallerWords.notes(pool.callers()).forEach(note -> lines.add("  " + note));
        return lines;
    }

    /** For {@code status}: the limits, and how to limit the caller that burdens the pool, if it is slower than others. That command is never wrapped. */
    static List<String> steering(PoolSnapshot pool) {
        List<String> lines = new ArrayList<>();
        pool.callers().limits().forEach(limit -> lines.addAll(Wrap.lines("  " + CallerWords.limit(limit))));
        int quarter = CallerWords.fairLimit(pool);
        burdening(pool.callers())
                .filter(caller -> caller.pace() == CallerSnapshot.Pace.SLOW)
                .filter(caller -> caller.limit().isEmpty() && caller.holding() > quarter)
                .ifPresent(caller -> lines.addAll(List.of(
                        "  To limit the caller that burdens the pool:",
                        "    console limit " + Words.forAShell(pool.name()) + " " + caller.method() + " " + quarter)));
        return lines;
    }

    /** The callers come heaviest first, and the one that the pool names is the first that holds any. */
    private static Optional<CallerSnapshot> burdening(CallersSnapshot all) {
        return all.callers().stream()
                .filter(caller -> caller.holding() > 0)
                .findFirst()
                .filter(caller -> !all.burden().isEmpty() && !caller.frames().isEmpty());
    }
}
