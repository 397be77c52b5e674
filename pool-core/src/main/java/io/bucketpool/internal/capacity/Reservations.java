package io.bucketpool.internal.capacity;

import io.bucketpool.internal.lending.PoolContext;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Stream;

/** The room that is taken or asked for outside the buckets. The buckets give up connections for it if they must. */
public final class Reservations {
    private final PoolContext<?> pool;
    private final Queue<Reservation> all = new ConcurrentLinkedQueue<>();

    public Reservations(PoolContext<?> pool) {
        this.pool = pool;
    }

    /** Any thread may call this. */
    public void add(Reservation reservation) {
        all.add(reservation);
    }

    /** Asks for room for a second control connection. */
    public Reservation ask(boolean needsPermit) {
        Reservation room =
                new Reservation(pool, needsPermit ? Reservation.Permit.NEEDED : Reservation.Permit.NONE, () -> {});
        add(room);
        return room;
    }

    /** As {@link #ask}, for one that does not wait. */
    public Reservation occupy(boolean needsPermit) {
        Reservation room = ask(needsPermit);
        room.admitted = true;
        return room;
    }

    public int size() {
        return all.size();
    }

    public Stream<Reservation> stream() {
        return all.stream();
    }

    /** Those that count toward a shared limit. */
    public Stream<Reservation> withPermits() {
        return stream().filter(reservation -> reservation.permit != Reservation.Permit.NONE);
    }

    void tend() {
        all.removeIf(Reservation::hasEnded);
        all.forEach(reservation -> reservation.upkeep.run());
    }
}
