package io.bucketpool.interleavings;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.interleavings.Race.require;

import io.bucketpool.internal.permits.Grant;
import io.bucketpool.internal.permits.Member;
import io.bucketpool.internal.permits.Need;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.testing.Changes;
import java.util.concurrent.atomic.AtomicBoolean;

/** The races of a shared limit that {@link RacesTest} checks: between members, and between a pool and its own visit. */
public enum FleetRaces implements Race.Script {
    TWO_MEMBERS_NEVER_GET_THE_SAME_PERMIT {
        @Override
        public void setUp(Race race) throws Exception {
            RaceLocks locks = withoutAPool(race);
            Member first = new Member(locks.begin());
            Member second = new Member(locks.begin());
            Grant[] grants = new Grant[2];
            race.between(() -> grants[0] = first.reconcile(HUNGRY, 0), () -> grants[1] = second.reconcile(HUNGRY, 0));
            race.then(() ->
                    require(grants[0].ceiling() + grants[1].ceiling() == LIMIT, "not just the limit was granted"));
        }
    },

    A_PERMIT_THAT_MOVES_TO_A_NEW_SESSION_IS_NOT_TAKEN_ON_THE_WAY {
        @Override
        public void setUp(Race race) throws Exception {
            RaceLocks locks = withoutAPool(race);
            Member moving = new Member(locks.begin());
            Member hungry = new Member(locks.begin());
            RaceLocks.Session next = locks.begin();
            moving.reconcile(HUNGRY, 0);
            race.between(
                    () -> moving.moveTo(next),
                    () -> require(hungry.reconcile(HUNGRY, 0).permits() == 0, "a permit was taken"));
            race.then(() -> require(locks.permits() == LIMIT, "a permit was dropped"));
        }
    },

    A_CONNECT_THAT_STARTS_DURING_A_VISIT_HAS_A_PERMIT {
        @Override
        public void setUp(Race race) {
            giveUpTheOnlyBucket(race);
            race.time.settle();
            race.time.pass(1_500);
            race.time.fireTimer();
            race.between(race.time::runOneTask, () -> {
                race.pool.configure(Changes.of("minBuckets=1"));
                race.time.settle();
            });
            race.then(() -> {
                race.time.elapse(100);
                require(race.pool.snapshot().open() == LIMIT, "the pool did not grow");
            });
        }
    },

    A_CONNECTION_KEEPS_ITS_PERMIT_UNTIL_IT_HAS_CLOSED {
        @Override
        public void setUp(Race race) {
            RaceLocks locks = giveUpTheOnlyBucket(race);
            // The first task writes to the log, and the next one closes.
            race.time.runOneTask();
            Race.Side closer = () -> {
                race.time.runOneTask();
                require(race.wires.get(0).closes + race.wires.get(1).closes > 0, "the task was no close");
            };
            race.between(closer, () -> race.time.elapse(1_500));
            race.then(() -> {
                race.time.elapse(1_000);
                require(locks.permits() == 0, "a permit outlasted its connection");
            });
        }
    };

    private static final int LIMIT = 2;
    private static final Need HUNGRY = new Need(LIMIT, 0, LIMIT, LIMIT, 0, 0);

    /** The race's pool is only there to be checked at the end. */
    private static RaceLocks withoutAPool(Race race) {
        race.start("minBuckets=0");
        return new RaceLocks();
    }

    /** Leaves the closes to be run, and a pool that has its permits and no more use for them. */
    private static RaceLocks giveUpTheOnlyBucket(Race race) {
        RaceCluster database = race.start(Cluster.NONE, "bucketCount=1 sharedLimit=" + LIMIT);
        AtomicBoolean uncovered = new AtomicBoolean();
        database.locks.audit = () -> {
            if (race.wires.stream().filter(wire -> wire.closes == 0).count() > database.locks.permits()) {
                uncovered.set(true);
            }
        };
        race.then(() -> require(!uncovered.get(), "a connection was open without a permit"));
        race.pool.configure(Changes.of("minBuckets=0"));
        race.time.settle();
        require(race.pool.snapshot().open() == LIMIT, "the pool did not start");
        operations(race.pool).reclaimBucket(0);
        return database.locks;
    }
}
