package io.bucketpool;

/**
 * A pool's place under its {@code sharedLimit}, as of its last word with the database. Without that setting, all is 0 or
 * empty.
 *
 * @param name the fleet's, which is the {@code sharedLimitName}
 * @param limit the one in force, which is the lowest that any member has
 * @param floor how many connections this member keeps, however busy the others are
 * @param granted how many connections this member may have
 * @param fleetUse how many all members may have together
 * @param members those that have or want a connection
 * @param holdsBack whether borrowers need more than is granted
 * @param problem why the pool cannot coordinate, or how its members disagree; empty if all is well
 */
public record SharedLimitSnapshot(
        String name, int limit, int floor, int granted, int fleetUse, int members, boolean holdsBack, String problem) {
    /** For a pool without {@code sharedLimit}. */
    public static final SharedLimitSnapshot NONE = new SharedLimitSnapshot("", 0, 0, 0, 0, 0, false, "");
}
