package io.bucketpool;

/**
 * One entry of {@code callerLimits}, at one moment.
 *
 * @param code a package, class or method
 * @param holding the connections of the borrows made under it. Nested borrows can take this past {@code most}
 * @param matched whether the pool has seen any borrow under it
 */
public record CallerLimitSnapshot(String code, int most, int holding, int waiting, boolean matched) {}
