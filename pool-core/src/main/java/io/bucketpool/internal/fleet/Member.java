package io.bucketpool.internal.fleet;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.spi.Locks;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;

/**
 * One pool's place in a fleet, for the life of one control connection.
 *
 * <p>The limit holds because there are only so many {@linkplain Bank permits}, and a pool has a permit for each connection.
 * All else only decides who gets them, so a stale or a wrong decision can be unfair but never unsafe. A member that lacks
 * permits takes tickets, which the others see. They then give up what is quiet, and after that what is over a fair share.
 */
public final class Member {
    /** One member holds a mark for all that have its limit, so it is gone for a moment when that member leaves. */
    private static final long MARK_LASTS = SECONDS.toNanos(1);

    private final Locks locks;
    private final BitSet held = new BitSet();
    private final Target target;
    private int markedLimit;
    private long markedUntil;

    public Member(Locks locks) {
        this.locks = locks;
        this.target = new Target(locks.session());
    }

    /** Takes and releases locks to suit a need. After an exception, the session must be ended. */
    public Grant reconcile(Need need, long now) throws Exception {
        Census census = census(need.limit());
        int limit = limitInForce(census.lowestLimit(need.limit(), locks.session()), need.limit(), now);
        List<FairShare.Claim> others = census.others(locks.session(), limit);
        int othersHold = others.stream().mapToInt(FairShare.Claim::held).sum();
        int othersWant = others.stream().mapToInt(FairShare.Claim::demand).sum() - othersHold;

        int have = count(Bank.PERMITS, limit);
        int aim = target.of(need, have, others, limit, now);
        // After a lost session, connections can be open that no permit covers.
        take(
                census.free(Bank.PERMITS, limit),
                Math.max(aim - have, need.open() - own(Bank.PERMITS).size()));
        int ceiling = Math.min(aim, count(Bank.PERMITS, limit));
        keepOnly(Bank.PERMITS, Math.max(ceiling, need.open()));

        // Half of what the others leave, so that there is always a ticket for a newcomer.
        int tickets =
                Math.min(Math.max(0, Math.min(need.busy(), limit) - ceiling), Math.max(1, (limit - othersWant) / 2));
        take(census.free(Bank.TICKETS, limit), tickets - count(Bank.TICKETS, limit));
        keepOnly(Bank.TICKETS, tickets);

        boolean disputed = mark(census, need.limit(), limit);
        int permits = own(Bank.PERMITS).size();
        return new Grant(
                ceiling,
                permits,
                limit,
                othersHold + permits,
                others.size() + (permits + tickets > 0 ? 1 : 0),
                disputed);
    }

    /** Releases everything, and keeps the session. */
    public void leave() throws Exception {
        release(held.stream().boxed().toList());
    }

    private Census census(int limit) throws Exception {
        Census census = new Census(locks.holders(Bank.locksUpTo(limit)));
        if (!census.heldBy(locks.session()).equals(held.get(0, Bank.locksUpTo(limit)))) {
            throw new IllegalStateException("sharedLimit is refused: the database does not show this session's locks as"
                    + " they were taken, so it has no session locks, or a proxy shares its sessions");
        }
        return census;
    }

    private int limitInForce(int lowest, int own, long now) {
        if (lowest < own && (lowest <= markedLimit || now >= markedUntil)) {
            markedLimit = lowest;
            markedUntil = now + MARK_LASTS;
        }
        return now < markedUntil ? Math.min(markedLimit, lowest) : lowest;
    }

    /** Shows this member's limit, and that it has seen a lower one. Returns whether any member disagrees. */
    private boolean mark(Census census, int own, int inForce) throws Exception {
        int dispute = Bank.MARKS.lock(0);
        List<Integer> wanted = inForce < own ? List.of(dispute, Bank.MARKS.lock(own)) : List.of(Bank.MARKS.lock(own));
        boolean othersDispute = census.isHeld(dispute) && !held.get(dispute);
        release(own(Bank.MARKS).stream().filter(lock -> !wanted.contains(lock)).toList());
        take(wanted.stream().filter(lock -> !census.isHeld(lock)).toList(), wanted.size());
        return inForce < own || othersDispute;
    }

    /** Each session starts at a place of its own, so that members who take at once seldom go for the same lock. */
    private void take(List<Integer> free, int most) throws Exception {
        if (most > 0 && !free.isEmpty()) {
            List<Integer> order = new ArrayList<>(free);
            Collections.rotate(order, new SplittableRandom(locks.session()).nextInt(free.size()));
            locks.take(order.subList(0, Math.min(most, order.size()))).forEach(held::set);
        }
    }

    /** The highest go first, which are the ones that a lowered limit no longer has. */
    private void keepOnly(Bank bank, int count) throws Exception {
        release(own(bank).stream().skip(count).toList());
    }

    private void release(List<Integer> numbers) throws Exception {
        if (!numbers.isEmpty()) {
            locks.release(numbers);
            numbers.forEach(held::clear);
        }
    }

    private List<Integer> own(Bank bank) {
        return held.stream().filter(bank::has).boxed().toList();
    }

    private int count(Bank bank, int below) {
        return (int) own(bank).stream().filter(lock -> lock < bank.lock(below)).count();
    }
}
