package io.bucketpool.internal.permits;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.internal.permits.FairShare.Claim;
import io.bucketpool.internal.time.Scheduler;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Decides how many permits a member should have. It remembers a little, to tell a passing want from one that lasts. */
final class PermitTarget {
    /** How long a member keeps busy connections that are over its share, so that quiet members can give theirs first. */
    private static final long GRACE = MILLISECONDS.toNanos(400);

    /** A member that has had no permit for this long is starving. It is also the turn that each gets when permits are too few. */
    private static final long TURN = SECONDS.toNanos(1);

    private final long session;
    private final SplittableRandom chance;
    private final Map<Long, Long> withoutSince = new HashMap<>();
    private final Map<Long, Long> stuckSince = new HashMap<>();
    private long overShareSince = Scheduler.NEVER;
    private long holdingSince = Scheduler.NEVER;
    private long standsBackUntil;

    PermitTarget(long session) {
        this.session = session;
        this.chance = new SplittableRandom(session);
    }

    /** What a member claims even with no borrower. With more members than permits, it keeps one until another starves. */
    static int floor(Need need, int have, List<Claim> others, int limit) {
        return Math.min(need.floor(), Math.max(evenShare(need, others, limit), Math.min(have, 1)));
    }

    /**
     * A member that has lost its session, as all do when the database restarts, must not find its floor leaked by one that
     * was back sooner. So none grows into the floors of those that are missing, which it takes to be like its own.
     */
    int of(Need need, int have, List<Claim> others, int limit, long now) {
        int aim = amongThosePresent(need, have, others, limit, now);
        int missing = need.members() - others.size() - 1;
        if (missing <= 0) {
            return aim;
        }
        int even = evenShare(need, others, limit);
        int theirs = others.stream().mapToInt(Claim::held).sum() + missing * Math.min(Math.max(1, need.floor()), even);
        return Math.min(aim, Math.max(Math.max(have, need.open()), Math.max(even, limit - theirs)));
    }

    private static int evenShare(Need need, List<Claim> others, int limit) {
        return limit / Math.max(need.members(), others.size() + 1);
    }

    private int amongThosePresent(Need need, int have, List<Claim> others, int limit, long now) {
        int starving =
                lasting(others, other -> other.held() == 0, withoutSince, now).size();
        Claim own = new Claim(session, have, Math.max(need.busy(), floor(need, have, others, limit)));
        int share = FairShare.ofTheLargestHolder(own, others, limit);
        // Long queries or a pause can keep a member over its share. The rest then share what it leaves.
        List<Claim> stuck = lasting(others, other -> other.held() > share + 1, stuckSince, now);
        holdingSince = have > 0 ? Math.min(holdingSince, now) : Scheduler.NEVER;
        int theirDemand = others.stream().mapToInt(Claim::demand).sum();
        int free = limit - have - others.stream().mapToInt(Claim::held).sum();
        if (others.stream().allMatch(other -> other.demand() == other.held())) {
            overShareSince = Scheduler.NEVER;
            return Math.min(need.wish(), limit);
        }
        int fair = FairShare.of(
                own,
                others.stream().filter(other -> !stuck.contains(other)).toList(),
                limit - stuck.stream().mapToInt(Claim::held).sum());
        if (fair <= 1 && own.demand() > 0 && have <= 1) {
            // A member with several permits can spare one, so nobody need give up their last.
            boolean tooFew = others.stream().allMatch(other -> other.held() <= 1);
            return takeTurns(tooFew ? starving - free : 0, limit, now);
        }
        int atWork = Math.min(have, need.busy());
        overShareSince = atWork > fair ? Math.min(overShareSince, now) : Scheduler.NEVER;
        // No more is given up than the others ask for.
        int unwanted = Math.min(Math.min(have, need.wish()), limit - theirDemand);
        return Math.max(unwanted, atWork > fair && now - overShareSince < GRACE ? atWork : fair);
    }

    /** With more members in use than there are permits, about as many give theirs up as are starving. */
    private int takeTurns(int unserved, int limit, long now) {
        if (now - holdingSince >= TURN && chance.nextInt(limit) < unserved) {
            standsBackUntil = now + TURN;
        }
        return now < standsBackUntil ? 0 : 1;
    }

    /** The members of which something has been true for a turn. */
    private static List<Claim> lasting(List<Claim> others, Predicate<Claim> test, Map<Long, Long> since, long now) {
        List<Claim> found = others.stream().filter(test).toList();
        since.keySet().retainAll(found.stream().map(Claim::session).collect(Collectors.toSet()));
        return found.stream()
                .filter(other -> now - since.computeIfAbsent(other.session(), first -> now) >= TURN)
                .toList();
    }
}
