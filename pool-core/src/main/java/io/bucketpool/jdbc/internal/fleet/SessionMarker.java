package io.bucketpool.jdbc.internal.fleet;

import java.util.Random;
import java.util.concurrent.ThreadLocalRandom;

/**
 * A pool's fleet, and a lock that no other pool would choose. By that the pool knows a control session of its own that
 * has outlived its connection, as after a silent network, and would keep its permits for hours.
 */
public record SessionMarker(int fleet, int key, int number) {
    public static SessionMarker ofFleet(int fleet) {
        Random random = ThreadLocalRandom.current();
        return new SessionMarker(fleet, random.nextInt(Integer.MAX_VALUE), random.nextInt(Integer.MAX_VALUE));
    }

    /** Two nodes may be one server, where the session for one must not end that for the other. */
    public SessionMarker at(String node) {
        return new SessionMarker(fleet, key, number ^ LockSql.keyOf(node));
    }
}
