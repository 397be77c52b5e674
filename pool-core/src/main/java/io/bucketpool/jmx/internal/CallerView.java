package io.bucketpool.jmx.internal;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.bucketpool.CallerLimitSnapshot;
import io.bucketpool.CallerSnapshot;
import io.bucketpool.CallersSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import io.bucketpool.internal.callers.CallSite;
import io.bucketpool.internal.settings.CallerLimits;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.internal.text.Times;
import io.bucketpool.metrics.internal.Figure;
import io.bucketpool.metrics.internal.PoolReading;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** What the pool's MBean says of its callers, and which of them an operator means. */
final class CallerView {
    /** What stands between the frames of a caller's name. */
    private static final String THEN = ">";

    private CallerView() {}

    /** Lines, since JConsole shows an array of composites only one at a time. {@code Snapshot} has the same for programs. */
    static Stream<Figure<PoolReading>> figures() {
        Function<PoolReading, CallersSnapshot> now =
                reading -> reading.snapshot().callers();
        return Stream.of(
                Figure.ofLines(
                        "Callers",
                        "A line for each piece of code that borrows, with what it holds. The heaviest come first.",
                        now.andThen(all -> all.callers().stream().map(CallerView::line))),
                Figure.ofLines(
                        "CallerLimitUse",
                        "A line for each entry of CallerLimits: what is held under it, or that it has matched nothing.",
                        now.andThen(all -> all.limits().stream().map(CallerView::line))));
    }

    /** The borrows of the caller with this very name or, if there is none, of all under this package, class or method. */
    static List<String> borrows(PoolSnapshot pool, String typed) {
        Set<String> names =
                named(pool, typed).map(caller -> Set.of(caller.name())).orElseGet(() -> under(pool, typed));
        return pool.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(slot -> !slot.borrowId().isEmpty() && names.contains(slot.caller()))
                .map(SlotSnapshot::borrowId)
                .toList();
    }

    /** Refuses the name of a caller that has several frames, and says which of them to limit. */
    static void checkLimitable(PoolSnapshot pool, String typed) {
        named(pool, typed).filter(caller -> caller.name().contains(THEN)).ifPresent(caller -> {
            throw new IllegalArgumentException(
                    "'" + caller.name() + "' is refused: a limit is for one method, such as " + caller.method());
        });
    }

    /** What a change of one limit has done. */
    static String limited(CallersSnapshot callers, String code) {
        return callers.limits().stream()
                .filter(limit -> limit.code().equals(code))
                .map(limit -> "Limited " + code + " to " + limit.most() + ". " + effect(limit))
                .findAny()
                .orElse("Removed the limit on " + code + ".");
    }

    /** A sentence for each limit that may be mistyped, each after a space. */
    static String unmatched(CallersSnapshot callers) {
        return callers.limits().stream()
                .filter(limit -> !limit.matched())
                .map(limit -> " No borrow has matched " + limit.code() + " so far.")
                .collect(joining());
    }

    private static String effect(CallerLimitSnapshot limit) {
        if (!limit.matched()) {
            return "No borrow has matched it so far, so check its spelling.";
        }
        return "It holds " + limit.holding() + (limit.holding() > limit.most() ? ", and those may finish." : ".");
    }

    private static Optional<CallerSnapshot> named(PoolSnapshot pool, String typed) {
        String name = typed.replaceAll("\\s", "");
        return pool.callers().callers().stream()
                .filter(caller -> caller.name().replace(" ", "").equals(name))
                .findAny();
    }

    @SuppressWarnings("UnusedException") // That one speaks of the setting.
    private static Set<String> under(PoolSnapshot pool, String typed) {
        String code;
        try {
            code = CallerLimits.code(typed);
        } catch (IllegalArgumentException notCode) {
            throw new IllegalArgumentException("'" + SafeText.value(typed)
                    + "' is refused: it is neither the present name of a caller, nor a package, class or method");
        }
        return pool.callers().callers().stream()
                .filter(caller -> caller.frames().stream().anyMatch(frame -> CallSite.isUnder(frame, code)))
                .map(CallerSnapshot::name)
                .collect(toSet());
    }

    private static String line(CallerSnapshot caller) {
        return "%s: %s, holds %s%s, %s waiting, %s refused, %s timed out%s%s"
                .formatted(
                        caller.name(),
                        caller.pace().name().toLowerCase(Locale.ROOT),
                        caller.holding(),
                        caller.holding() == 0 ? "" : " for up to " + Times.words(caller.longestHeldMillis()),
                        caller.waiting(),
                        caller.refusals(),
                        caller.timeouts(),
                        caller.limit().isEmpty() ? "" : ", under " + caller.limit(),
                        caller.nests() ? ", nests" : "");
    }

    private static String line(CallerLimitSnapshot limit) {
        return limit.code() + ": "
                + (limit.matched()
                        ? "holds " + limit.holding() + " of " + limit.most() + ", " + limit.waiting() + " waiting"
                        : "no borrow has matched it so far");
    }
}
