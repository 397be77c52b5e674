package io.bucketpool.internal.permits;

import static java.util.Comparator.comparingInt;

import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Divides a limit: a member that asks for less than an even share gets what it asks for, and the others share the rest
 * evenly. An odd permit stays with whoever has it, so members that see the same census agree, and none is traded.
 */
final class FairShare {
    /** One member's permits, and how many it would like in all. */
    public record Claim(long session, int held, int demand) {
        Claim plus(Claim other) {
            return new Claim(session, held + other.held, demand + other.demand);
        }
    }

    private FairShare() {}

    /** No other member that has more than this is within its share. */
    static int ofTheLargestHolder(Claim own, List<Claim> others, int limit) {
        Claim largest = others.stream().max(comparingInt(Claim::held)).orElse(own);
        return of(
                largest,
                Stream.concat(Stream.of(own), others.stream())
                        .filter(claim -> !claim.equals(largest))
                        .toList(),
                limit);
    }

    static int of(Claim own, List<Claim> others, int limit) {
        Deque<Claim> unmet = Stream.concat(Stream.of(own), others.stream())
                .sorted(comparingInt(Claim::demand))
                .collect(Collectors.toCollection(ArrayDeque::new));
        int left = limit;
        while (!unmet.isEmpty() && unmet.getFirst().demand() <= left / unmet.size()) {
            left -= unmet.removeFirst().demand();
        }
        if (!unmet.contains(own)) {
            return own.demand();
        }
        int even = left / unmet.size();
        boolean hasAnOddOne = unmet.stream()
                .sorted(Comparator.comparing((Claim claim) -> claim.held() <= even)
                        .thenComparingLong(Claim::session))
                .limit(left % unmet.size())
                .anyMatch(own::equals);
        return even + (hasAnOddOne ? 1 : 0);
    }
}
