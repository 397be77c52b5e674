package io.bucketpool.rar.xa;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ManagedConnection;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.RollbackException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;

/**
 * Seeded random transactions through the adapter: local, one-phase and two-phase, read-only or not, with caught errors,
 * savepoints, deadlocks and sessions killed at any step.
 */
@AtEveryDepth
class RandomTransactionsTest extends RealDatabases {
    private static final int USUAL_SEEDS = 120;

    private enum Told {
        COMMITTED,
        ROLLED_BACK,
        UNKNOWN
    }

    private final List<Side> xaSides = new ArrayList<>();
    private final List<Side> localSides = new ArrayList<>();

    @Test
    void whatTheApplicationIsToldMatchesTheRowsAndNothingIsStoredInPartOrLeftPrepared() throws Exception {
        for (Vendor vendor : Vendor.values()) {
            xaSides.add(side(vendor));
            localSides.add(side(vendor).local());
        }
        int[] seeds = Depth.seeds(USUAL_SEEDS, 4 * USUAL_SEEDS, 1_200).toArray();
        Set<Told> seen = EnumSet.noneOf(Told.class);
        for (int seed : seeds) {
            seen.add(new Run(seed).check());
        }
        if (seeds.length >= USUAL_SEEDS) {
            assertThat(seen).contains(Told.COMMITTED, Told.ROLLED_BACK);
        }
    }

    /** One transaction. */
    private final class Run {
        private final Random chance;
        private final List<String> story = new ArrayList<>();
        private final List<RandomWork> works = new ArrayList<>();
        /** Only then may the outcome be unknown, since the commit's answer is all that would tell. */
        private boolean killedBeforeOnePhaseCommit;

        Run(int seed) {
            // The first values of Random hardly differ between small seeds.
            chance = new Random(new SplittableRandom(seed).nextLong());
            story.add("seed " + seed);
        }

        Told check() throws Exception {
            boolean commit = chance.nextInt(8) > 0;
            Told told = chance.nextInt(3) == 0 ? runLocally(commit) : runUnderNarayana(commit);
            story.add(told.name());
            boolean troubled = works.stream().anyMatch(work -> work.troubled);
            if (!troubled) {
                assertThat(told).as("%s", story).isEqualTo(commit ? Told.COMMITTED : Told.ROLLED_BACK);
            }
            assertThat(told != Told.UNKNOWN || killedBeforeOnePhaseCommit)
                    .as("%s", story)
                    .isTrue();
            for (RandomWork work : works) {
                assertThat(work.side.prepared()).as("prepared after %s", story).isEmpty();
                List<Integer> stored = work.stored();
                boolean all = told == Told.COMMITTED || (told == Told.UNKNOWN && !stored.isEmpty());
                assertThat(stored)
                        .as("%s after %s", work.side.vendor, story)
                        .isEqualTo(all ? work.believed : List.of());
                if (work.troubled) {
                    replaceKilledConnections(work.side);
                }
            }
            return told;
        }

        private Told runLocally(boolean commit) throws Exception {
            story.add("local");
            Side side = localSides.get(chance.nextInt(localSides.size()));
            ManagedConnection managed = side.managed();
            RandomWork work = open(side, managed);
            managed.getLocalTransaction().begin();
            doWork();
            maybeKill(work, "the end");
            if (!commit) {
                managed.getLocalTransaction().rollback();
                return Told.ROLLED_BACK;
            }
            try {
                managed.getLocalTransaction().commit();
                return Told.COMMITTED;
            } catch (ResourceException e) {
                return Told.ROLLED_BACK;
            }
        }

        private Told runUnderNarayana(boolean commit) throws Exception {
            List<Side> sides = new ArrayList<>(xaSides);
            Collections.shuffle(sides, chance);
            TRANSACTIONS.begin();
            for (Side side : sides.subList(0, 1 + chance.nextInt(sides.size()))) {
                ManagedConnection managed = side.managed();
                RandomWork work = open(side, managed);
                assertThat(TRANSACTIONS.getTransaction().enlistResource(endangered(managed.getXAResource(), work)))
                        .as("%s", story)
                        .isTrue();
            }
            doWork();
            if (!commit) {
                TRANSACTIONS.rollback();
                return Told.ROLLED_BACK;
            }
            try {
                TRANSACTIONS.commit();
                return Told.COMMITTED;
            } catch (RollbackException e) {
                return Told.ROLLED_BACK;
            } catch (HeuristicMixedException | HeuristicRollbackException e) {
                return Told.UNKNOWN;
            }
        }

        private RandomWork open(Side side, ManagedConnection managed) throws Exception {
            Connection connection = (Connection) managed.getConnection(null, null);
            if (chance.nextInt(6) == 0) {
                story.add(side.vendor + " read-only");
                connection.setReadOnly(true);
            }
            RandomWork work = new RandomWork(side, connection, story);
            works.add(work);
            return work;
        }

        private void doWork() throws Exception {
            for (int moves = chance.nextInt(9); moves > 0; moves--) {
                works.get(chance.nextInt(works.size())).move(chance);
            }
            for (RandomWork work : works) {
                work.close();
            }
        }

        /** The resource, with a chance that its session is killed before each step of the completion. */
        private XAResource endangered(XAResource resource, RandomWork work) {
            return new Bystander(() -> {}) {
                @Override
                public void start(Xid xid, int flags) throws XAException {
                    resource.start(xid, flags);
                }

                @Override
                public int prepare(Xid xid) throws XAException {
                    maybeKill(work, "prepare");
                    return resource.prepare(xid);
                }

                @Override
                public void commit(Xid xid, boolean onePhase) throws XAException {
                    maybeKill(work, "commit");
                    killedBeforeOnePhaseCommit = onePhase && story.stream().anyMatch(step -> step.contains("KILL"));
                    resource.commit(xid, onePhase);
                }

                @Override
                public void rollback(Xid xid) throws XAException {
                    maybeKill(work, "rollback");
                    resource.rollback(xid);
                }
            };
        }

        private void maybeKill(RandomWork work, String step) {
            if (chance.nextInt(8) == 0) {
                story.add(work.side.vendor + " KILL before " + step);
                try {
                    work.kill();
                } catch (SQLException e) {
                    throw new AssertionError(e);
                }
            }
        }

        /** So that each seed starts from a sound pool, and can be run alone. */
        private void replaceKilledConnections(Side side) throws ResourceException {
            if (story.stream().anyMatch(step -> step.startsWith(side.vendor + " KILL"))) {
                operations(side.pool()).flush();
            }
        }
    }
}
