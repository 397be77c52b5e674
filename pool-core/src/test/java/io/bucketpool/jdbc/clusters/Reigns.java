package io.bucketpool.jdbc.clusters;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The nodes that have been the true primary, in order, and which writes are at odds with that. */
final class Reigns {
    private final List<Reign> reigns = new ArrayList<>();

    private record Reign(int node, long since) {}

    /**
     * A write that was sent to a node. The times are those of {@link System#nanoTime}.
     *
     * @param began before its borrow
     */
    record Write(int number, int node, boolean acknowledged, long began, long ended) {}

    synchronized void add(int node, long since) {
        reigns.add(new Reign(node, since));
    }

    synchronized int primary() {
        return reigns.get(reigns.size() - 1).node();
    }

    synchronized boolean isOnLatest(Write write) {
        return reignOf(write) == reigns.size() - 1;
    }

    /**
     * The writes to a node that had never been the primary, and those to an old primary that began after a later one had
     * acknowledged a write. One that the node refused counts too, since the pool did nothing to stop it.
     */
    synchronized List<Write> strays(List<Write> writes) {
        long[] endOfReign = new long[reigns.size()];
        Arrays.fill(endOfReign, Long.MAX_VALUE);
        for (Write write : writes) {
            for (int earlier = reignOf(write) - 1; earlier >= 0 && write.acknowledged(); earlier--) {
                endOfReign[earlier] = Math.min(endOfReign[earlier], write.ended());
            }
        }
        return writes.stream()
                .filter(write -> reignOf(write) < 0 || write.began() > endOfReign[reignOf(write)])
                .toList();
    }

    /** The latest reign of the write's node that had begun by its end, or -1. */
    private int reignOf(Write write) {
        int index = reigns.size() - 1;
        while (index >= 0
                && (reigns.get(index).node() != write.node()
                        || reigns.get(index).since() > write.ended())) {
            index--;
        }
        return index;
    }
}
