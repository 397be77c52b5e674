package io.bucketpool.internal.callers;

import static java.util.Comparator.comparingLong;

import io.bucketpool.internal.settings.CallerLimits;
import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;

/**
 * The callers that a pool has seen last, and their names. It is not safe for threads.
 *
 * <p>A caller that is pushed out lives on for as long as its borrows do, and starts afresh at its next.
 */
public final class CallerTable {
    private static final int MOST_CALLERS = 256;

    /** Of a caller that no frame tells from another. */
    private static final int FRAMES_OF_A_LONE_NAME = 3;

    private final Map<CallSite, Caller> callers = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<String> matched = new HashSet<>();
    private CallerLimits limits = CallerLimits.parse("none");
    private boolean named;

    public Caller find(CallSite site) {
        Caller caller = callers.get(site);
        if (caller == null) {
            caller = new Caller(site);
            match(caller);
            named = false;
            callers.put(site, caller);
            if (callers.size() > MOST_CALLERS) {
                callers.remove(callers.keySet().iterator().next());
            }
        }
        return caller;
    }

    public Collection<Caller> all() {
        return callers.values();
    }

    public CallerLimits limits() {
        return limits;
    }

    /** Applies new limits, also to the callers that hold or wait, in case those have been pushed out. */
    public void limit(CallerLimits next, Collection<Caller> borrowing) {
        limits = next;
        matched.retainAll(next.entries().keySet());
        all().forEach(this::match);
        borrowing.forEach(this::match);
    }

    public boolean hasMatched(String code) {
        return matched.contains(code);
    }

    public String name(Caller caller) {
        if (!named) {
            nameAll();
            named = true;
        }
        return caller.name.isEmpty() ? join(caller.site.frames()) : caller.name;
    }

    /** The frame of its name under which the fewest of these others borrow. */
    public String method(Caller caller, Collection<Caller> others) {
        String name = name(caller);
        return (caller.telling.isEmpty() ? caller.site.frames() : caller.telling)
                .stream()
                        .min(comparingLong(frame -> others.stream()
                                .filter(other -> other.site.frames().contains(frame))
                                .count()))
                        .orElse(name);
    }

    private void match(Caller caller) {
        caller.limitedAs =
                limits.entries().keySet().stream().filter(caller.site::isUnder).toList();
        matched.addAll(caller.limitedAs);
    }

    /** The stacks make a tree, and a caller is named by the way that it takes at each fork. */
    private void nameAll() {
        Map<List<String>, Set<String>> ways = new HashMap<>();
        for (Caller caller : all()) {
            List<String> frames = caller.site.frames();
            for (int depth = 0; depth <= frames.size(); depth++) {
                ways.computeIfAbsent(frames.subList(0, depth), first -> new HashSet<>())
                        .add(depth < frames.size() ? frames.get(depth) : "");
            }
        }
        Set<String> taken = new HashSet<>();
        for (Caller caller : all()) {
            List<String> frames = caller.site.frames();
            List<String> forks = new ArrayList<>();
            for (int depth = 0; depth < frames.size(); depth++) {
                if (ways.getOrDefault(frames.subList(0, depth), Set.of()).size() > 1) {
                    forks.add(frames.get(depth));
                }
            }
            caller.telling =
                    forks.isEmpty() ? frames.subList(0, Math.min(FRAMES_OF_A_LONE_NAME, frames.size())) : forks;
            String name = join(caller.telling);
            caller.name = taken.add(name) ? name : SafeText.message(String.join(" > ", frames));
        }
    }

    /** Only the first frame keeps its package. */
    private static String join(List<String> frames) {
        StringJoiner name = new StringJoiner(" > ").setEmptyValue("unknown code");
        for (int i = 0; i < frames.size(); i++) {
            name.add(i == 0 ? frames.get(i) : frames.get(i).replaceFirst("^(?:\\p{Ll}[^.]*+\\.)+(?=\\p{Lu})", ""));
        }
        return SafeText.message(name.toString());
    }
}
