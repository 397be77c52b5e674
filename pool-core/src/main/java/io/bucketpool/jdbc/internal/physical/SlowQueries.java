package io.bucketpool.jdbc.internal.physical;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.SlowQuery;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The worst of one pool's slow statements. Those that differ only in their literals count as one. */
public final class SlowQueries {
    private static final int LISTED = 20;
    private static final Comparator<SlowQuery> WORST_FIRST = Comparator.comparingLong(query -> -query.longestMillis());

    @GuardedBy("this")
    private final Map<String, SlowQuery> bySql = new HashMap<>();

    public synchronized List<SlowQuery> worstFirst() {
        return bySql.values().stream().sorted(WORST_FIRST).toList();
    }

    synchronized void add(String maskedSql, long millis) {
        bySql.merge(
                maskedSql,
                new SlowQuery(maskedSql, 1, millis, System.currentTimeMillis()),
                (known, next) -> new SlowQuery(
                        maskedSql, known.count() + 1, Math.max(known.longestMillis(), millis), next.lastEpochMillis()));
        if (bySql.size() > LISTED) {
            bySql.remove(Collections.max(bySql.values(), WORST_FIRST).sql());
        }
    }
}
