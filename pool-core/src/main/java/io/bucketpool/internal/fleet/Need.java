package io.bucketpool.internal.fleet;

/**
 * What a pool asks of its fleet, in connections.
 *
 * @param limit its {@code sharedLimit}
 * @param busy what its borrowers need, for which other members make room
 * @param wish that or more: what it would keep if nobody else wanted any
 * @param open the most that it can have open before it hears the answer, for which it keeps permits whatever happens
 */
public record Need(int limit, int busy, int wish, int open) {}
