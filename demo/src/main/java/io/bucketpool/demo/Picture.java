package io.bucketpool.demo;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import javax.management.JMException;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.openmbean.CompositeData;

/**
 * The pool at one moment, as far as the demo draws it.
 *
 * @param moves how many connections defragmentation has moved so far
 */
record Picture(List<Bucket> buckets, int open, int waiting, long moves) {
    static final String LEGEND = """
            Each 0[.....] is a bucket with its id, in the order that borrowers try them; 0(.....) is a reclaimed one.
            Each mark is a connection:   # short query   L long query   . idle   + connecting   _ none""";

    private static final String POOL = "io.bucketpool:type=Pool,name=demo";
    private static final String MARKS = "L#.+_";
    private static final long LONG_QUERY_MILLIS = 1_500;

    record Bucket(long id, boolean active, String marks) {
        long inUse() {
            return marks.chars().filter(mark -> mark == 'L' || mark == '#').count();
        }

        @Override
        public String toString() {
            return id + (active ? "[" + marks + "]" : "(" + marks + ")");
        }
    }

    static Picture take(MBeanServerConnection server) throws IOException, JMException {
        ObjectName pool = new ObjectName(POOL);
        long moves = (Long) server.getAttribute(pool, "Moves");
        CompositeData snapshot = (CompositeData) server.getAttribute(pool, "Snapshot");
        return new Picture(
                Arrays.stream((CompositeData[]) snapshot.get("buckets"))
                        .map(Picture::bucket)
                        .toList(),
                (Integer) snapshot.get("open"),
                (Integer) snapshot.get("waiting"),
                moves);
    }

    /** A column for each node of a cluster, with its state and its buckets. */
    static String takeByNode(MBeanServerConnection server) throws IOException, JMException {
        CompositeData snapshot = (CompositeData) server.getAttribute(new ObjectName(POOL), "Snapshot");
        return Arrays.stream((CompositeData[]) snapshot.get("nodes"))
                .map(node -> String.format(
                        Locale.ROOT,
                        "%-8s %-27s",
                        node.get("state").toString().toLowerCase(Locale.ROOT),
                        Arrays.stream((CompositeData[]) snapshot.get("buckets"))
                                .filter(bucket -> bucket.get("node").equals(node.get("name")))
                                .map(bucket -> bucket(bucket).toString())
                                .collect(joining(" "))))
                .collect(joining(" | "))
                .stripTrailing();
    }

    /** The marks are sorted, or round-robin would redraw a bucket at every borrow. */
    private static Bucket bucket(CompositeData bucket) {
        return new Bucket(
                (Long) bucket.get("id"),
                bucket.get("state").equals("ACTIVE"),
                Arrays.stream((CompositeData[]) bucket.get("slots"))
                        .map(Picture::mark)
                        .sorted(Comparator.comparingInt(MARKS::indexOf))
                        .collect(joining()));
    }

    private static String mark(CompositeData slot) {
        return switch ((String) slot.get("state")) {
            case "IN_USE", "LONG_HELD" -> (Long) slot.get("heldMillis") < LONG_QUERY_MILLIS ? "#" : "L";
            case "IDLE", "CHECKING" -> ".";
            case "CONNECTING" -> "+";
            default -> "_";
        };
    }

    long inUse() {
        return buckets.stream().mapToLong(Bucket::inUse).sum();
    }

    long activeBuckets() {
        return buckets.stream().filter(Bucket::active).count();
    }

    int bucketSize() {
        return buckets.isEmpty() ? 0 : buckets.get(0).marks().length();
    }

    /** Whether several buckets are busy with what would fit in one. */
    boolean isFragmented() {
        return buckets.stream().filter(bucket -> bucket.inUse() > 0).count() > 1 && inUse() <= bucketSize();
    }

    @Override
    public String toString() {
        return String.format(Locale.ROOT, "%2d of %2d in use   ", inUse(), open)
                + buckets.stream().map(Bucket::toString).collect(joining(" "))
                + (waiting > 0 ? "   " + waiting + " waiting" : "");
    }
}
