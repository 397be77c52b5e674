package io.bucketpool.internal.admission;

import static java.util.Comparator.comparingLong;

import io.bucketpool.internal.callers.Caller;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;

/** The borrowers that wait to be admitted: a line for each caller, in the order of arrival. No line is empty. */
final class Lines {
    static final Comparator<Ticket> ARRIVAL = comparingLong(Ticket::since).thenComparingLong(ticket -> ticket.order);

    final Map<Caller, NavigableSet<Ticket>> byCaller = new LinkedHashMap<>();

    private volatile int size;

    /** Any thread may ask. */
    int size() {
        return size;
    }

    int size(Caller caller) {
        NavigableSet<Ticket> line = byCaller.get(caller);
        return line == null ? 0 : line.size();
    }

    Optional<Ticket> oldest() {
        return byCaller.values().stream().map(NavigableSet::first).min(ARRIVAL);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the monitor.
    void add(Ticket ticket) {
        NavigableSet<Ticket> line = byCaller.getOrDefault(ticket.caller, new TreeSet<>(ARRIVAL));
        if (line.add(ticket)) {
            try {
                byCaller.put(ticket.caller, line);
            } finally {
                // A map can run out of memory as it grows, with the entry already in it.
                size += byCaller.containsKey(ticket.caller) ? 1 : 0;
            }
        }
    }

    /** It allocates nothing. */
    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the monitor.
    void remove(Ticket ticket) {
        NavigableSet<Ticket> line = byCaller.get(ticket.caller);
        if (line != null && line.remove(ticket)) {
            size--;
            if (line.isEmpty()) {
                byCaller.remove(ticket.caller);
            }
        }
    }
}
