package io.bucketpool.interleavings;

import static io.bucketpool.interleavings.Race.require;
import static io.bucketpool.interleavings.Races.tryBorrow;

import io.bucketpool.Lease;
import io.bucketpool.interleavings.Race.Wire;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import java.util.List;

/** The races of limits, refusals and nested borrows that {@link RacesTest} checks. */
public enum AdmissionRaces implements Race.Script {
    TWO_BORROWERS_NEVER_PASS_A_LIMIT_OF_ONE {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1 borrowTimeoutMillis=100 callerLimits=io.bucketpool.interleavings:1");
            race.time.whenParked(1, () -> race.time.pass(100));
            race.between(() -> tryBorrow(race), () -> tryBorrow(race));
            race.then(() -> require(race.pool.statistics().timeouts() == 1, "not just one was served"));
        }
    },

    A_RETURN_UNDER_A_LIMIT_WAKES_A_WAITER {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1 callerLimits=io.bucketpool.interleavings:1");
            Lease<Wire> lease = race.borrow();
            race.between(race::borrow, () -> race.giveBack(lease));
        }
    },

    A_LIMIT_THAT_IS_LIFTED_WAKES_A_WAITER {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1 callerLimits=io.bucketpool.interleavings:1");
            race.borrow();
            race.between(race::borrow, () -> race.pool.configure(Changes.of("callerLimits=none")));
        }
    },

    A_RETURN_AGAINST_A_REFUSAL_LOSES_NO_CONNECTION_AND_NO_WAITER {
        @Override
        public void setUp(Race race) {
            raceTwoWaitersForOnePlace(race);
        }
    },

    A_WAITER_OF_A_BUSY_POOL_IS_NOT_LOST_ON_ITS_WAY_TO_ADMISSION {
        @Override
        public void setUp(Race race) {
            race.busy = true;
            raceTwoWaitersForOnePlace(race);
        }
    },

    A_WAITER_THAT_COMES_AS_A_BUSY_POOL_GETS_A_LIMIT_IS_WOKEN_BY_A_RETURN {
        @Override
        public void setUp(Race race) {
            race.busy = true;
            race.start("bucketCount=1");
            Lease<Wire> lease = race.borrow(2).get(0);
            race.between(race::borrow, () -> {
                race.pool.configure(Changes.of("callerLimits=com.shop:1"));
                race.giveBack(lease);
            });
        }
    },

    TWO_THREADS_THAT_STALL_NESTED_GET_ONE_CONNECTION_PAST_THE_MAXIMUM {
        @Override
        public void setUp(Race race) {
            raceANest(race, "");
            race.then(() -> require(race.pool.statistics().refusals() == 0, "a borrower failed"));
            race.then(() -> require(race.wires.size() == 3, "not just one more was opened"));
        }
    },

    UNDER_A_HARD_LIMIT_JUST_ONE_OF_THEM_FAILS {
        @Override
        public void setUp(Race race) {
            raceANest(race, "connectionLimit=2");
            race.then(() -> require(race.pool.statistics().refusals() == 1, "not just one failed"));
            race.then(() -> require(race.wires.size() == 2, "the limit was passed"));
        }
    };

    private static void raceTwoWaitersForOnePlace(Race race) {
        race.start("bucketCount=1 maxWaiters=1");
        Lease<Wire> lease = race.borrow(2).get(0);
        Race.Side waiter = () -> useIfLent(race);
        race.between(waiter, waiter, () -> race.giveBack(lease));
        race.then(() -> require(race.pool.statistics().refusals() <= 1, "both were refused"));
    }

    /** Each of two threads uses one of the two connections, and asks for another. Then a moment passes. */
    private static void raceANest(Race race, String limit) {
        race.start(Cluster.NONE, "bucketCount=1 validateAfterIdleMillis=1m " + limit);
        List<Lease<Wire>> outer = race.borrow(2);
        race.time.whenParked(2, () -> race.time.pass(300));
        race.between(() -> nestIn(race, outer.get(0)), () -> nestIn(race, outer.get(1)), race.time::work);
    }

    private static void nestIn(Race race, Lease<Wire> outer) {
        Wire wire = outer.connection();
        wire.user = Thread.currentThread().getId();
        useIfLent(race);
        wire.user = 0;
        race.giveBack(outer);
    }

    private static void useIfLent(Race race) {
        Lease<Wire> lease = tryBorrow(race);
        if (lease != null) {
            race.giveBack(lease);
        }
    }
}
