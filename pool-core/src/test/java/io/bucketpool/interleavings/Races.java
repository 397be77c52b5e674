package io.bucketpool.interleavings;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.interleavings.Race.require;

import io.bucketpool.BorrowException;
import io.bucketpool.Lease;
import io.bucketpool.interleavings.Race.Wire;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** The races that {@link RacesTest} checks. Each also has to end as every {@link Race} must. */
public enum Races implements Race.Script {
    TWO_BORROWERS_NEVER_GET_THE_SAME_CONNECTION {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1");
            race.between(race::borrow, race::borrow);
        }
    },

    A_LEASE_CLOSED_TWICE_AT_ONCE_LEAVES_THE_NEXT_BORROWER_ALONE {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1");
            Lease<Wire> lease = race.borrow(2).get(0);
            race.between(() -> race.giveBack(lease), () -> {
                race.giveBack(lease);
                race.borrow();
            });
        }
    },

    A_CONNECTION_RETURNED_AS_ITS_BUCKET_IS_FOUND_FULL_IS_NOT_OVERLOOKED {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=2 minBuckets=2");
            Lease<Wire> lease = race.borrow(2).get(0);
            race.between(race::borrow, () -> race.giveBack(lease));
            race.then(() -> {
                race.borrow();
                require(race.pool.snapshot().buckets().get(0).idle() == 0, "the lowest bucket was passed over");
            });
        }
    },

    A_RECLAIMED_BUCKET_LENDS_NOTHING {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=2 minBuckets=2");
            race.between(race::borrow, () -> reclaimTheLowestBucket(race));
        }
    },

    A_BUCKET_RECLAIMED_DURING_A_CHECK_LENDS_NOTHING {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=2 minBuckets=2 validateAfterIdleMillis=0");
            race.between(race::borrow, () -> {
                reclaimTheLowestBucket(race);
                race.time.work();
            });
        }
    },

    A_RETURN_AGAINST_A_RECLAIM_CLOSES_THE_CONNECTION_ONCE {
        @Override
        public void setUp(Race race) {
            race.start("minBuckets=0");
            Lease<Wire> lease = race.borrow();
            Wire wire = lease.connection();
            race.between(() -> race.giveBack(lease), () -> operations(race.pool).reclaimBucket(0));
            race.then(() -> require(wire.closes == 1, "the connection was not closed once"));
        }
    },

    A_RETURN_AGAINST_A_MOVE_CLOSES_THE_CONNECTION_OR_ITS_STAND_IN {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = holdInAReclaimedBucket(race);
            race.between(() -> race.giveBack(lease), () -> operations(race.pool).defragment());
            race.then(
                    () -> require(race.wires.size() == 4 && race.pool.snapshot().idle() == 2, "both were closed"));
        }
    },

    A_BORROW_AGAINST_A_MOVE_GETS_NOTHING_FROM_THE_RECLAIMED_BUCKET {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = holdInAReclaimedBucket(race);
            race.between(race::borrow, () -> operations(race.pool).defragment());
            race.then(() -> require(
                    Set.of(lease.connectionId()).containsAll(race.busyInReclaimedBuckets()),
                    "a new borrower's connection is in the reclaimed bucket"));
        }
    },

    A_CONNECT_THAT_ENDS_AS_ITS_BUCKET_IS_RECLAIMED_IS_ADOPTED_OR_CLOSED {
        @Override
        public void setUp(Race race) {
            race.startConnecting("");
            race.between(race.time::settle, () -> {
                operations(race.pool).reclaimBucket(0);
                race.time.settle();
            });
        }
    },

    A_CONNECT_THAT_ENDS_AS_THE_POOL_CLOSES_IS_CLOSED {
        @Override
        public void setUp(Race race) {
            race.startConnecting("");
            race.between(race.time::work, () -> race.pool.close());
            race.then(() -> require(
                    race.wires.stream().allMatch(wire -> wire.closes == 1),
                    "a connection is open, or was closed twice"));
        }
    },

    A_RETURN_WAKES_A_WAITER_WITH_NO_HELP_FROM_HOUSEKEEPING {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = exhaust(race).get(0);
            race.between(race::borrow, () -> race.giveBack(lease));
        }
    },

    A_RETURN_IS_HANDED_TO_A_WAITER_THAT_HAS_JUST_BECOME_OWED {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = exhaust(race).get(0);
            race.time.whenParked(1, () -> race.time.pass(OWED_AFTER_MILLIS));
            race.between(race::borrow, () -> race.giveBack(lease));
        }
    },

    A_WAITER_THAT_A_NEWCOMER_PASSES_GETS_THE_NEXT_RETURN {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = exhaust(race).get(0);
            race.between(() -> race.giveBack(race.borrow()), () -> {
                race.giveBack(lease);
                race.giveBack(race.borrow());
            });
        }
    },

    A_CONNECTION_THAT_IS_NOT_NEEDED_FOR_ONE_WAITER_GOES_TO_THE_NEXT {
        @Override
        public void setUp(Race race) {
            List<Lease<Wire>> leases = exhaust(race);
            race.between(() -> race.borrow(2), () -> race.giveBack(leases.get(0)), () -> race.giveBack(leases.get(1)));
        }
    },

    A_WAITER_IS_SERVED_AFTER_A_BROKEN_RETURN {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1 borrowTimeoutMillis=100");
            Lease<Wire> lease = race.borrow(2).get(0);
            lease.markBroken();
            turnABorrowerAway(race);
            race.between(race::borrow, () -> {
                race.giveBack(lease);
                race.time.work();
            });
        }
    },

    A_WAITER_IS_SERVED_AFTER_A_FAILED_CONNECT {
        @Override
        public void setUp(Race race) {
            race.connectsToFail = 2;
            race.startConnecting("bucketCount=1");
            race.between(race::borrow, race.time::work);
        }
    },

    A_HIGHER_MAXIMUM_WAKES_A_WAITER {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=1 borrowTimeoutMillis=100");
            race.borrow(2);
            turnABorrowerAway(race);
            race.between(race::borrow, () -> {
                race.pool.configure(Changes.of("bucketCount=2"));
                race.time.work();
            });
        }
    },

    A_RESUME_WAKES_A_WAITER {
        @Override
        public void setUp(Race race) {
            race.start("");
            operations(race.pool).suspend();
            race.between(race::borrow, () -> operations(race.pool).resume());
        }
    },

    A_NEW_BUCKET_SIZE_DISTURBS_NO_BORROW_OR_RETURN {
        @Override
        public void setUp(Race race) {
            race.start("bucketCount=2 minBuckets=0");
            Lease<Wire> lease = race.borrow(4).get(3);
            Race.Side swap = () -> {
                race.giveBack(lease);
                race.borrow();
            };
            race.between(swap, () -> race.pool.configure(Changes.of("bucketSize=4")));
            race.then(() -> require(race.wires.size() == 4, "a connection that fitted was replaced"));
        }
    },

    CLOSING_RELEASES_A_WAITER {
        @Override
        public void setUp(Race race) {
            race.start("minBuckets=0");
            operations(race.pool).suspend();
            race.between(() -> require(tryBorrow(race) == null, "a closed pool lent"), () -> race.pool.close());
        }
    },

    A_CONNECTION_THAT_COMES_AS_THE_ONLY_WAITER_TIMES_OUT_IS_NOT_LOST {
        @Override
        public void setUp(Race race) {
            Lease<Wire> lease = exhaust(race).get(0);
            race.time.whenParked(1, () -> race.time.pass(30_000));
            race.between(() -> tryBorrow(race), () -> race.giveBack(lease));
        }
    },

    A_CONNECTION_THAT_COMES_AS_A_WAITER_TIMES_OUT_GOES_TO_THE_NEXT {
        @Override
        public void setUp(Race race) {
            firstWaiterGivesUp(race, thread -> race.time.pass(30_000 - OWED_AFTER_MILLIS));
        }
    },

    A_CONNECTION_THAT_COMES_AS_A_WAITER_IS_INTERRUPTED_GOES_TO_THE_NEXT {
        @Override
        public void setUp(Race race) {
            firstWaiterGivesUp(race, Thread::interrupt);
        }
    },

    A_BORROW_AS_THE_POOL_GOES_TO_REST_KEEPS_IT_AWAKE {
        @Override
        public void setUp(Race race) {
            raceARest(race, race::borrow);
        }
    },

    A_BORROW_THAT_IS_OVER_AS_THE_POOL_GOES_TO_REST_IS_NOT_OVERLOOKED {
        @Override
        public void setUp(Race race) {
            raceARest(race, () -> race.giveBack(race.borrow()));
        }
    },

    A_DRAINED_NODE_LENDS_NOTHING {
        @Override
        public void setUp(Race race) {
            race.startCluster(Cluster.Wanted.ANY, "bucketCount=2");
            race.between(race::borrow, () -> {
                operations(race.pool).drainNode("a");
                Set<Long> lentBefore = race.busyInReclaimedBuckets();
                race.then(() -> require(lentBefore.containsAll(race.busyInReclaimedBuckets()), "a drained node lent"));
            });
        }
    },

    A_BORROWER_THAT_WAITS_FOR_A_NODE_IN_DOUBT_IS_WOKEN_WHEN_IT_IS_CLEARED {
        @Override
        public void setUp(Race race) {
            race.startCluster(Cluster.Wanted.PRIMARY, "bucketCount=1").pool.refusedWrite("a");
            race.between(race::borrow, race.time::settle);
        }
    },

    A_CONNECTION_RETURNED_AFTER_A_REFUSED_WRITE_IS_NOT_HANDED_TO_A_WAITER {
        @Override
        public void setUp(Race race) {
            RaceCluster cluster = race.startCluster(Cluster.Wanted.PRIMARY, "bucketCount=1");
            Lease<Wire> lease = race.borrow(2).get(0);
            cluster.primary = 1;
            cluster.pool.refusedWrite("a");
            // Only a waiter that is owed a connection is handed one.
            race.time.whenParked(1, () -> race.time.pass(OWED_AFTER_MILLIS));
            race.between(() -> require(race.borrow().connection().node == 1, "the old primary was lent"), () -> {
                race.giveBack(lease);
                race.time.work();
            });
        }
    },

    A_WRITE_REFUSED_DURING_A_QUESTION_OUTLASTS_THE_ANSWER {
        @Override
        public void setUp(Race race) {
            RaceCluster cluster = race.startCluster(Cluster.Wanted.PRIMARY, "bucketCount=1");
            cluster.pool.refusedWrite("a");
            race.between(race.time::settle, () -> {
                cluster.primary = 1;
                cluster.pool.refusedWrite("a");
            });
            race.then(() -> require(!cluster.pool.isLending("a"), "the old primary lends"));
        }
    };

    /** Those that admission would settle before they reach the lender's own search and queue, unless the pool is busy. */
    static final List<Races> OF_THE_LENDER = List.of(
            TWO_BORROWERS_NEVER_GET_THE_SAME_CONNECTION,
            A_RETURN_WAKES_A_WAITER_WITH_NO_HELP_FROM_HOUSEKEEPING,
            A_RETURN_IS_HANDED_TO_A_WAITER_THAT_HAS_JUST_BECOME_OWED,
            A_WAITER_THAT_A_NEWCOMER_PASSES_GETS_THE_NEXT_RETURN,
            A_CONNECTION_THAT_IS_NOT_NEEDED_FOR_ONE_WAITER_GOES_TO_THE_NEXT,
            CLOSING_RELEASES_A_WAITER,
            A_CONNECTION_THAT_COMES_AS_THE_ONLY_WAITER_TIMES_OUT_IS_NOT_LOST,
            A_CONNECTION_THAT_COMES_AS_A_WAITER_TIMES_OUT_GOES_TO_THE_NEXT,
            A_CONNECTION_THAT_COMES_AS_A_WAITER_IS_INTERRUPTED_GOES_TO_THE_NEXT,
            A_CONNECTION_RETURNED_AFTER_A_REFUSED_WRITE_IS_NOT_HANDED_TO_A_WAITER);

    private static final long OWED_AFTER_MILLIS = 8;

    /** The round that races is the second to find the pool unused. */
    private static void raceARest(Race race, Race.Side borrower) {
        race.start("bucketCount=1");
        race.time.fireTimer();
        require(!race.time.isTimerWithin(1_000), "an unused pool does not rest");
        race.giveBack(race.borrow());
        race.time.fireTimer();
        race.between(race.time::fireTimer, borrower);
        race.then(() -> require(race.time.isTimerWithin(1_000), "the pool rests, and has missed a borrow"));
    }

    /** Two borrowers park in turn. Then the first is made to give up, just as a connection comes back. */
    private static void firstWaiterGivesUp(Race race, Consumer<Thread> cause) {
        Lease<Wire> lease = exhaust(race).get(0);
        AtomicReference<Thread> first = new AtomicReference<>();
        AtomicBoolean givingUp = new AtomicBoolean();
        race.time.whenParked(1, () -> race.time.pass(OWED_AFTER_MILLIS));
        race.time.whenParked(2, () -> {
            cause.accept(first.get());
            givingUp.set(true);
        });
        race.between(
                () -> {
                    first.set(Thread.currentThread());
                    Lease<Wire> late = tryBorrow(race);
                    if (late != null) {
                        race.giveBack(late);
                    }
                },
                () -> {
                    race.time.await(() -> race.time.nanos() > 0);
                    race.borrow();
                },
                () -> {
                    race.time.await(givingUp::get);
                    race.giveBack(lease);
                });
    }

    /** A full pool that has seen a waiter stops listening for more, so the next one's own call cannot save it. */
    private static void turnABorrowerAway(Race race) {
        require(tryBorrow(race) == null, "the pool is not full");
        race.time.settle();
    }

    static Lease<Wire> tryBorrow(Race race) {
        try {
            return race.keep(race.pool.borrow());
        } catch (BorrowException | InterruptedException e) {
            return null;
        }
    }

    /** Whatever the bucket has lent by the time that the call returns is all that it will ever lend. */
    private static void reclaimTheLowestBucket(Race race) {
        operations(race.pool).reclaimBucket(0);
        Set<Long> lentBefore = race.busyInReclaimedBuckets();
        race.then(() -> require(lentBefore.containsAll(race.busyInReclaimedBuckets()), "a reclaimed bucket lent"));
    }

    private static List<Lease<Wire>> exhaust(Race race) {
        race.start("bucketCount=1");
        return race.borrow(2);
    }

    /** Leaves one active bucket, all idle. */
    private static Lease<Wire> holdInAReclaimedBucket(Race race) {
        race.start("bucketCount=1");
        Lease<Wire> lease = race.borrow();
        operations(race.pool).reclaimBucket(0);
        race.time.settle();
        return lease;
    }
}
