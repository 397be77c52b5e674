package io.bucketpool.internal.permits;

/**
 * The answer to a {@link Need}.
 *
 * @param ceiling how many connections the pool may have
 * @param permits how many it holds, which is more while it closes connections
 * @param floor how many it keeps, however busy the others are
 * @param limit the lowest {@code sharedLimit} of any member
 * @param fleetUse the permits of all members
 * @param members those that hold or want a permit
 * @param disputed whether some member has another {@code sharedLimit}
 * @param period the nanoseconds until the next visit, unless the need grows
 */
public record Grant(
        int ceiling, int permits, int floor, int limit, int fleetUse, int members, boolean disputed, long period) {}
