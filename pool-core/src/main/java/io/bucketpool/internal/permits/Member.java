package io.bucketpool.internal.permits;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.permits.FairShare.Claim;
import io.bucketpool.internal.spi.Locks;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One pool's place in a fleet. One call runs at a time, and after an exception its sessions must be ended.
 *
 * <p>The limit holds because there are only so many {@linkplain LockKind permits}, and a pool has a permit for each connection.
 * All else only decides who gets them, so a stale or a wrong decision can be unfair but never unsafe. A member that lacks
 * permits takes tickets, which the others see. They then give up what is quiet, and after that what is over a fair share.
 */
public final class Member {
    /** One member holds a mark for all that have its limit, so it is gone for a moment when that member leaves. */
    private static final long MARK_LASTS = SECONDS.toNanos(1);

    /** One member holds the bell for all, too. The others try for it this often, in case that one has left. */
    private static final long BELL_RETRY = SECONDS.toNanos(1);

    private HeldLocks held;
    private PermitTarget target;
    private Pace pace;
    private @Nullable Settled settled;
    private int markedLimit;
    private long markedUntil;
    private long nextTryForBell;

    /** What the last census led to. */
    private record Settled(Need need, Grant grant) {
        boolean covers(Need next) {
            return next.limit() == need.limit()
                    && next.floor() == need.floor()
                    && Math.min(next.busy(), grant.limit()) <= grant.ceiling()
                    && next.wish() >= grant.ceiling()
                    && next.wish() <= Math.max(grant.ceiling(), need.wish())
                    && next.open() <= grant.permits();
        }
    }

    public Member(Locks locks) throws Exception {
        held = HeldLocks.none(locks);
        target = new PermitTarget(locks.session());
        pace = new Pace(locks.session());
    }

    /** Goes on in another session, with the same permits. The present one may still be open, or be lost. */
    public void moveTo(Locks next) throws Exception {
        settled = null;
        held = held.moveTo(next);
        target = new PermitTarget(next.session());
        pace = new Pace(next.session());
        nextTryForBell = 0;
    }

    /** Takes and releases locks to suit a need. */
    public Grant reconcile(Need need, long now) throws Exception {
        Settled before = settled;
        if (before != null && !pace.isAttentive() && before.covers(need) && !hasNews(need.limit(), now)) {
            return before.grant();
        }
        LockCensus census = held.census(need.limit());
        int limit = limitInForce(census.lowestLimit(need.limit(), held.session()), need.limit(), now);
        List<Claim> others = census.others(held.session(), limit);
        int othersHold = others.stream().mapToInt(Claim::held).sum();
        int othersWant = others.stream().mapToInt(Claim::demand).sum() - othersHold;

        int have = held.count(LockKind.PERMITS, limit);
        int floor = PermitTarget.floor(need, have, others, limit);
        int aim = target.of(need, have, others, limit, now);
        // After a lost session, connections can be open that no permit covers.
        int uncovered = need.open() - held.of(LockKind.PERMITS).size();
        held.takePermits(census.free(LockKind.PERMITS, limit), Math.max(aim - have, uncovered));
        int ceiling = Math.min(aim, held.count(LockKind.PERMITS, limit));
        held.keepOnly(LockKind.PERMITS, Math.max(ceiling, need.open()));

        int lacks = Math.max(0, Math.min(Math.max(need.busy(), floor), limit) - ceiling);
        // Half of what the others leave, so that there is always a ticket for a newcomer.
        int tickets = Math.min(lacks, Math.max(1, (limit - othersWant) / 2));
        held.takeTickets(census.free(LockKind.TICKETS, limit), tickets - held.count(LockKind.TICKETS, limit));
        held.keepOnly(LockKind.TICKETS, tickets);

        boolean disputed = mark(census, need.limit(), limit);
        boolean ringing = disputed || tickets + othersWant > 0;
        ring(ringing, now);

        int permits = held.of(LockKind.PERMITS).size();
        int members = others.size() + (permits + tickets > 0 ? 1 : 0);
        boolean mayHaveToGive =
                othersWant > 0 && (permits > floor || others.stream().anyMatch(other -> other.held() == 0));
        boolean attends = disputed || tickets > 0 || permits > ceiling || held.hasBell() || mayHaveToGive;
        pace.counted(attends, ringing, permits, othersHold + permits, now);
        long period = pace.period(members, permits > floor);
        Grant grant = new Grant(ceiling, permits, floor, limit, othersHold + permits, members, disputed, period);
        settled = new Settled(need, grant);
        return grant;
    }

    /** Releases everything, and keeps the session. */
    public void leave() throws Exception {
        settled = null;
        held.releaseAll();
    }

    /** One cheap question: whether the bell rings, and whether the mark of this member's limit still stands. */
    private boolean hasNews(int limit, long now) throws Exception {
        int mark = LockKind.MARKS.lock(limit);
        List<Integer> found = held.heldByOthers(List.of(LockKind.BELL, mark));
        return pace.heard(found.contains(LockKind.BELL), now) || !(held.has(mark) || found.contains(mark));
    }

    /** It rings for others as well, since they may be of a release that has no bell. */
    private void ring(boolean ringing, long now) throws Exception {
        if (!ringing) {
            held.dropBell();
            nextTryForBell = now;
        } else if (now >= nextTryForBell) {
            held.takeBell();
            nextTryForBell = now + BELL_RETRY;
        }
    }

    private int limitInForce(int lowest, int own, long now) {
        if (lowest < own && (lowest <= markedLimit || now >= markedUntil)) {
            markedLimit = lowest;
            markedUntil = now + MARK_LASTS;
        }
        return now < markedUntil ? Math.min(markedLimit, lowest) : lowest;
    }

    /** Shows this member's limit, and that it has seen a lower one. Returns whether any member disagrees. */
    private boolean mark(LockCensus census, int own, int inForce) throws Exception {
        int dispute = LockKind.MARKS.lock(0);
        List<Integer> wanted =
                inForce < own ? List.of(dispute, LockKind.MARKS.lock(own)) : List.of(LockKind.MARKS.lock(own));
        boolean othersDispute = census.isHeld(dispute) && !held.has(dispute);
        held.release(held.of(LockKind.MARKS).stream()
                .filter(lock -> !wanted.contains(lock))
                .toList());
        held.take(wanted.stream().filter(lock -> !census.isHeld(lock)).toList());
        return inForce < own || othersDispute;
    }
}
