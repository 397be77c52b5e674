package io.bucketpool.internal.permits;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Who held each of a fleet's locks at one moment. */
final class LockCensus {
    private final long[] holders;

    LockCensus(long[] holders) {
        this.holders = holders.clone();
    }

    /** The locks of one session. */
    BitSet heldBy(long session) {
        BitSet held = new BitSet();
        IntStream.range(0, holders.length)
                .filter(lock -> holders[lock] == session)
                .forEach(held::set);
        return held;
    }

    boolean isHeld(int lock) {
        return holders[lock] != 0;
    }

    /** The lowest limit that another session has marked, or else this one. */
    int lowestLimit(int own, long session) {
        return IntStream.range(1, own)
                .filter(limit -> isHeld(LockKind.MARKS.lock(limit)) && holders[LockKind.MARKS.lock(limit)] != session)
                .findFirst()
                .orElse(own);
    }

    /** The locks of a kind, below an index, that nobody holds. */
    List<Integer> free(LockKind kind, int below) {
        return IntStream.range(0, below)
                .map(kind::lock)
                .filter(lock -> !isHeld(lock))
                .boxed()
                .toList();
    }

    /** What each session but this one holds and wants, of the permits below a limit. */
    List<FairShare.Claim> others(long session, int limit) {
        Map<Long, FairShare.Claim> claims = new HashMap<>();
        for (int index = 0; index < limit; index++) {
            long holder = holders[LockKind.PERMITS.lock(index)];
            long wanter = holders[LockKind.TICKETS.lock(index)];
            claims.merge(holder, new FairShare.Claim(holder, 1, 1), FairShare.Claim::plus);
            claims.merge(wanter, new FairShare.Claim(wanter, 0, 1), FairShare.Claim::plus);
        }
        claims.remove(0L);
        claims.remove(session);
        return List.copyOf(claims.values());
    }
}
