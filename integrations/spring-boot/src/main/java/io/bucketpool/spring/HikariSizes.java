package io.bucketpool.spring;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns HikariCP's most and least connections into buckets. */
final class HikariSizes {
    private static final int USUAL_MAXIMUM = 10;
    private static final int USUAL_BUCKET = PoolSettings.defaults().count(Setting.BUCKET_SIZE);
    private static final int SMALLEST_BUCKET = 2;
    private static final int MOST_BUCKETS = 1_024;

    private HikariSizes() {}

    /** Unless a size is given, the database gets no more connections than it got from HikariCP. */
    static void addUsualMaximum(Map<String, String> settings) {
        if (Stream.of("bucketSize", "bucketCount", "maxPoolSize").noneMatch(settings::containsKey)) {
            settings.put("maxPoolSize", String.valueOf(USUAL_MAXIMUM));
        }
    }

    static void addMaximum(int most, Map<String, String> settings) {
        settings.put("maxPoolSize", String.valueOf(most));
        // As on HikariCP, the connections that are on their way out count too.
        settings.putIfAbsent("connectionLimit", String.valueOf(most));
    }

    /** Returns how many connections stay open: the fewest that whole buckets allow. */
    static int addMinimum(int least, @Nullable Integer givenMost, Map<String, String> settings) {
        int most = givenMost == null ? USUAL_MAXIMUM : givenMost;
        int wanted = Math.min(least, most);
        String givenSize = settings.get("bucketSize");
        int size = givenSize == null
                ? bestSize(wanted, most, givenMost != null)
                : (Integer) Setting.BUCKET_SIZE.parse(givenSize);
        if (givenSize == null && size != USUAL_BUCKET) {
            settings.put("bucketSize", String.valueOf(size));
            settings.put("maxPoolSize", String.valueOf(most));
        }
        int buckets = buckets(wanted, size);
        settings.put("minBuckets", String.valueOf(buckets));
        return settings.containsKey("maxPoolSize") || givenSize == null ? open(wanted, size, most) : buckets * size;
    }

    /** A bucket size rounds the maximum up. So it must divide one that no {@code connectionLimit} holds down. */
    private static int bestSize(int wanted, int most, boolean isLimited) {
        int best = USUAL_BUCKET;
        for (int size = USUAL_BUCKET - 1; size >= SMALLEST_BUCKET && buckets(most, size) <= MOST_BUCKETS; size--) {
            if ((isLimited || most % size == 0) && open(wanted, size, most) < open(wanted, best, most)) {
                best = size;
            }
        }
        return best;
    }

    private static int open(int wanted, int size, int most) {
        return Math.min(most, buckets(wanted, size) * size);
    }

    private static int buckets(int connections, int size) {
        return (connections + size - 1) / size;
    }
}
