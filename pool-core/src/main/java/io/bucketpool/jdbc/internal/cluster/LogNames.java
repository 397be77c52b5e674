package io.bucketpool.jdbc.internal.cluster;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.internal.settings.NodeNames;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The names of the binary logs of a pool's nodes. Those of nodes that have been replaced make room for new ones. */
final class LogNames {
    /** The one that was heard of longest ago is first. */
    @GuardedBy("this")
    private final Set<String> names = new LinkedHashSet<>();

    /** Only plain ones are kept, since they go into SQL. */
    synchronized void hear(String name) {
        if (name.matches("[\\w.-]{1,255}")) {
            names.remove(name);
            names.add(name);
        }
        if (names.size() > NodeNames.MOST) {
            names.remove(names.iterator().next());
        }
    }

    synchronized List<String> all() {
        return List.copyOf(names);
    }
}
