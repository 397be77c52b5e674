package io.bucketpool.internal.permits;

/**
 * What a pool asks of its fleet, in connections.
 *
 * @param limit its {@code sharedLimit}
 * @param floor what it would keep ready with no borrower at all
 * @param busy what its borrowers need, for which other members make room
 * @param wish both of those or more: what it would keep if nobody else wanted any
 * @param open the most that it can have open before it hears the answer, for which it keeps permits whatever happens
 * @param members the most that the fleet has had lately, since one that is missing may only be reconnecting
 */
public record Need(int limit, int floor, int busy, int wish, int open, int members) {}
