package io.bucketpool.jmx.internal;

import static io.bucketpool.Setting.BUCKET_SIZE;
import static io.bucketpool.Setting.CONNECTION_LIMIT;
import static io.bucketpool.Setting.MAX_POOL_SIZE;
import static io.bucketpool.Setting.SHARED_LIMIT;
import static java.util.stream.Collectors.joining;

import io.bucketpool.BucketPool;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.spi.Ceiling;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** What {@code configure} and {@code preview} say of a change. */
record ChangeReport(Set<String> typed, PoolSettings before, PoolSettings after, Ceiling was, Ceiling will) {

    /** For before the change is made. It throws the pool's refusal, if there is one. */
    static ChangeReport of(BucketPool<?> pool, Map<String, String> changes) {
        Engine<?> engine = Internals.engine(pool);
        PoolSettings before = pool.settings();
        PoolSettings after = engine.operations.preview(changes);
        return new ChangeReport(changes.keySet(), before, after, engine.ceiling(before), engine.ceiling(after));
    }

    String applied() {
        return after.toMap().entrySet().stream()
                        .filter(setting -> typed.contains(setting.getKey()))
                        .map(Object::toString)
                        .collect(joining(", ", "Applied ", ". "))
                + maximum("is", "stays", "changes");
    }

    String previewed() {
        Map<String, String> old = before.toMap();
        String effect = after.toMap().entrySet().stream()
                .filter(setting -> !setting.getValue().equals(old.get(setting.getKey())))
                .map(setting -> setting.getKey() + " from " + old.getOrDefault(setting.getKey(), "the default") + " to "
                        + setting.getValue())
                .collect(joining(", "));
        return "Would change " + (effect.isEmpty() ? "nothing" : effect) + ". "
                + maximum("would be", "would stay", "would change");
    }

    private String maximum(String is, String stays, String changes) {
        boolean raised = Stream.of(MAX_POOL_SIZE, CONNECTION_LIMIT, SHARED_LIMIT)
                .anyMatch(limit -> height(after, limit) > height(before, limit));
        String connections = will.connections() + (will.connections() == 1 ? " connection" : " connections");
        if (raised && will.connections() == was.connections()) {
            return "The maximum " + stays + " at " + connections + ", so nothing " + changes + " for borrowers. "
                    + (will.advice().isEmpty()
                            ? "For more, raise " + will.limitedBy().key() + "."
                            : will.advice());
        }
        boolean advises = raised || typed.contains(MAX_POOL_SIZE.key());
        return ("The maximum " + is + " " + connections + ", in buckets of " + after.get(BUCKET_SIZE) + ". "
                        + (advises ? will.advice() : ""))
                .strip();
    }

    /** A limit of 0 is none. */
    private static int height(PoolSettings settings, Setting limit) {
        int value = settings.count(limit);
        return value == 0 ? Integer.MAX_VALUE : value;
    }
}
