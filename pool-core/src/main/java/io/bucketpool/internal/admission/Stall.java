package io.bucketpool.internal.admission;

import io.bucketpool.internal.slot.Slot;
import java.util.List;

/**
 * Nested borrowers are waiting, and no connection has moved.
 *
 * @param lasted for how long, in nanoseconds
 * @param stuck how many connections are surely theirs, and so cannot come back while they wait
 * @param held their slots in active buckets, beginning with those of the one that is to be served first
 * @param last the one that would be served last
 */
public record Stall(long lasted, int stuck, List<Slot<?>> held, Ticket last) {}
