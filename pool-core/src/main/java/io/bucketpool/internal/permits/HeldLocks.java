package io.bucketpool.internal.permits;

import io.bucketpool.internal.function.Step;
import io.bucketpool.internal.spi.Locks;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/** The locks that one session of a member holds. */
final class HeldLocks {
    private final Locks locks;
    private final BitSet held = new BitSet();
    private boolean hasBell;

    private HeldLocks(Locks locks) {
        this.locks = locks;
    }

    static HeldLocks none(Locks locks) throws Exception {
        locks.supersede();
        return new HeldLocks(locks);
    }

    /**
     * Passes the locks to another session. No database can do that in one step, so each permit is reserved while it is
     * free. This session may be dead, or on another server, and the next then gets those that nobody else has taken.
     */
    HeldLocks moveTo(Locks next) throws Exception {
        List<Integer> reserved = next.take(reservations(of(LockKind.PERMITS)));
        List<Integer> all = held.stream().boxed().toList();
        boolean answers = ifItAnswers(locks::giveWay);
        HeldLocks moved = none(next);
        if (answers) {
            ifItAnswers(this::releaseAll);
        }
        moved.take(all.stream()
                .filter(lock -> !LockKind.PERMITS.has(lock) || reserved.contains(LockKind.reservationOf(lock)))
                .toList());
        next.release(reserved);
        return moved;
    }

    long session() {
        return locks.session();
    }

    LockCensus census(int limit) throws Exception {
        LockCensus census = new LockCensus(locks.holders(LockKind.locksUpTo(limit)));
        if (!census.heldBy(session()).equals(held.get(0, LockKind.locksUpTo(limit)))) {
            throw new IllegalStateException("sharedLimit is refused: the database does not show this session's locks as"
                    + " they were taken, so it has no session locks, or a proxy shares its sessions");
        }
        return census;
    }

    List<Integer> heldByOthers(List<Integer> numbers) throws Exception {
        return locks.heldByOthers(numbers);
    }

    /** Leaves alone those that are free only because their member is moving them. */
    void takePermits(List<Integer> free, int most) throws Exception {
        List<Integer> picked = pick(free, most);
        if (!picked.isEmpty()) {
            List<Integer> reserved = locks.heldByOthers(reservations(picked));
            take(picked.stream()
                    .filter(lock -> !reserved.contains(LockKind.reservationOf(lock)))
                    .toList());
        }
    }

    void takeTickets(List<Integer> free, int most) throws Exception {
        take(pick(free, most));
    }

    void take(List<Integer> numbers) throws Exception {
        if (!numbers.isEmpty()) {
            locks.take(numbers).forEach(held::set);
        }
    }

    /** The highest go first, which are the ones that a lowered limit no longer has. */
    void keepOnly(LockKind kind, int count) throws Exception {
        release(of(kind).stream().skip(count).toList());
    }

    void release(List<Integer> numbers) throws Exception {
        if (!numbers.isEmpty()) {
            locks.release(numbers);
            numbers.forEach(held::clear);
        }
    }

    void releaseAll() throws Exception {
        dropBell();
        release(held.stream().boxed().toList());
    }

    void takeBell() throws Exception {
        hasBell = hasBell || !locks.take(List.of(LockKind.BELL)).isEmpty();
    }

    void dropBell() throws Exception {
        if (hasBell) {
            locks.release(List.of(LockKind.BELL));
            hasBell = false;
        }
    }

    boolean hasBell() {
        return hasBell;
    }

    boolean has(int lock) {
        return held.get(lock);
    }

    List<Integer> of(LockKind kind) {
        return held.stream().filter(kind::has).boxed().toList();
    }

    int count(LockKind kind, int below) {
        return (int) of(kind).stream().filter(lock -> lock < kind.lock(below)).count();
    }

    /** Each session starts at a place of its own, so that members who take at once seldom go for the same lock. */
    private List<Integer> pick(List<Integer> free, int most) {
        if (most <= 0 || free.isEmpty()) {
            return List.of();
        }
        List<Integer> order = new ArrayList<>(free);
        Collections.rotate(order, new SplittableRandom(session()).nextInt(free.size()));
        return order.subList(0, Math.min(most, order.size()));
    }

    private static List<Integer> reservations(List<Integer> permits) {
        return permits.stream().map(LockKind::reservationOf).toList();
    }

    private static boolean ifItAnswers(Step<Exception> call) {
        try {
            call.run();
            return true;
        } catch (Exception lost) {
            return false;
        }
    }
}
