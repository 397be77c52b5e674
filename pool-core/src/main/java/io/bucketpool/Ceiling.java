package io.bucketpool;

/**
 * The most connections that a pool can lend at once, and why.
 *
 * @param limitedBy {@code maxPoolSize}, or else the {@code connectionLimit} or {@code sharedLimit} that allows fewer
 * @param advice what to raise so that the pool can reach {@code maxPoolSize}, in a sentence; empty if it can already
 */
public record Ceiling(int connections, Setting limitedBy, String advice) {}
