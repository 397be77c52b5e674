package io.bucketpool.clusters;

import static io.bucketpool.TestPools.operations;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.clusters.FakeReplication.Kind;
import io.bucketpool.testing.AtEveryDepth;
import io.bucketpool.testing.Depth;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Seeded runs of what befalls a cluster, in simulated time. No write may reach a replica, or a primary older than one that has
 * had a write, and writes must soon reach the true primary after each step.
 */
@AtEveryDepth
class RandomFailoversTest extends SimulatedReplication {
    private static final int STEPS = 25;
    private static final int STEPS_WITH_A_FILE = 8;

    private final List<String> steps = new ArrayList<>();
    private final Set<FakeReplication> oldPrimaries = new HashSet<>();

    /** Numbers each primary's reign. */
    private final Map<String, Integer> reigns = new HashMap<>();

    private Random random;
    private Kind kind;
    private FakeReplication primary;
    private int writtenReign;

    static Stream<Arguments> runs() {
        return Stream.of(Kind.values())
                .flatMap(kind -> Depth.seeds(4, 12, 100).mapToObj(seed -> Arguments.of(kind, seed)));
    }

    /** Without GTIDs, only a pool that has watched a node replicate can tell that it was promoted. */
    static Stream<Arguments> runsWithAFile() {
        return Stream.of(Kind.POSTGRESQL, Kind.MARIADB, Kind.MYSQL)
                .flatMap(kind -> Depth.seeds(1, 2, 100).mapToObj(seed -> Arguments.of(kind, seed)));
    }

    @ParameterizedTest
    @MethodSource("runs")
    void writesStayOnOneTimeline(Kind database, int seed) {
        run(database, seed, STEPS);
    }

    /** Beside each step, the file may gain or lose any node, the primary too, or go wrong. Then it is given the primary again. */
    @ParameterizedTest
    @MethodSource("runsWithAFile")
    void writesStayOnOneTimelineWhileTheListChanges(Kind database, int seed) {
        list("a b c");
        run(database, seed, STEPS_WITH_A_FILE);

        list(primary.name);
        pass(12_000);
        assertThat(names()).as(this::story).isEqualTo(primary.name);
        assertThat(servers).filteredOn(other -> !other.equals(primary)).allMatch(other -> other.server.sessions() == 0);
    }

    private void run(Kind database, int seed, int count) {
        kind = database;
        random = new Random(new Random(seed).nextLong());
        hasTuningFile = true;
        replicate(kind);
        primary = first;
        reigns.put("a", 0);
        startPool();
        for (int step = 0; step < count; step++) {
            if (nodesFile == null) {
                takeAStep();
            } else {
                relistAndTakeAStep();
            }
            // A call that met a stall takes five seconds to fail.
            for (int tries = 0; tries < 14 && !write().equals(primary.name); tries++) {
                pass(400);
            }
            pass(1_500);
            assertThat(writesOver(200)).as(this::story).isEqualTo(primary.name);
        }
    }

    private void relistAndTakeAStep() {
        List<String> names = new ArrayList<>(List.of("a", "b", "c"));
        Collections.shuffle(names, random);
        String some = String.join(" ", names.subList(0, 1 + random.nextInt(3)));
        if (random.nextInt(4) == 0) {
            list(random.nextBoolean() ? "" : some + " ;");
            pass(random.nextInt(6_000));
        }
        steps.add(time.millis() + " list " + some);
        list(some);
        pass(random.nextInt(6_000));
        String watched = names();
        FakeReplication before = primary;
        takeAStep();
        if (!some.contains(primary.name)) {
            note("list", primary);
            list(some + " " + primary.name);
        }
        pass(8_000);
        // Only a timeline proves a promotion that the pool has not seen, beside an old primary that goes on.
        boolean unseen = !primary.equals(before) && !(watched.contains(primary.name) && some.contains(primary.name));
        if (unseen && kind != Kind.POSTGRESQL && node(primary.name).rival()) {
            note("accept", primary);
            operations(pool).acceptPrimary(primary.name);
        }
    }

    private void takeAStep() {
        FakeReplication any = servers.get(random.nextInt(3));
        boolean replica = !any.equals(primary) && !oldPrimaries.contains(any);
        int choice = random.nextInt(8);
        if (choice < 3 && replica) {
            failOverTo(any);
        } else if (choice < 3 && !any.equals(primary)) {
            note("rejoin", any);
            any.server.down = false;
            any.rejoin(primary);
            oldPrimaries.remove(any);
            reigns.remove(any.name);
        } else if (choice == 3 && replica && kind != Kind.POSTGRESQL) {
            note("back up", any);
            any.stopReplicating();
            // A stock replica that is first seen stopped just as the primary goes counts as promoted.
            pass(7_500);
            disturb(primary);
            pass(2_000);
            any.resumeReplicating();
        } else if (choice == 4) {
            note("restart the pool beside", any);
            cut(any);
            startPool();
            pass(random.nextInt(6_000));
            heal(any);
        } else {
            disturb(any);
        }
    }

    private void disturb(FakeReplication node) {
        int how = node.server.down ? 0 : random.nextInt(3);
        note(List.of("restart", "cut", "stall").get(how), node);
        switch (how) {
            case 0 -> node.server.crash();
            case 1 -> cut(node);
            default -> node.server.fallSilent();
        }
        pass(random.nextBoolean() ? 300 : random.nextInt(8_000));
        bringBack(node);
    }

    private void failOverTo(FakeReplication next) {
        FakeReplication old = primary;
        int how = random.nextInt(4);
        note(List.of("kill", "cut", "stall", "fence").get(how) + " the primary, and promote", next);
        next.pause(random.nextBoolean());
        pass(200);
        switch (how) {
            case 0 -> old.server.crash();
            case 1 -> cut(old);
            case 2 -> old.server.fallSilent();
            default -> old.fence(true);
        }
        pass(random.nextInt(2_000));
        next.promote();
        next.pause(false);
        primary = next;
        reigns.put(next.name, steps.size());
        oldPrimaries.add(old);
        if (random.nextInt(4) == 0) {
            note("restart the pool at once for", next);
            startPool();
        }
        servers.stream()
                .filter(other -> !other.equals(next) && !oldPrimaries.contains(other))
                .forEach(this::repoint);
        pass(random.nextInt(5_000));
        if (how != 0 || random.nextBoolean()) {
            note("bring back", old);
            old.fence(false);
            bringBack(old);
        }
    }

    private void repoint(FakeReplication replica) {
        if (kind != Kind.POSTGRESQL) {
            replica.reset();
            pass(random.nextInt(300));
        }
        if (replica.hasDivergedFrom(primary)) {
            replica.rejoin(primary);
        } else {
            replica.follow(primary);
        }
    }

    private void bringBack(FakeReplication node) {
        if (node.server.down) {
            node.restart();
        }
        heal(node);
        node.server.silent = false;
        node.server.lending.links.forEach(link -> link.silent = false);
    }

    private void pass(long millis) {
        for (long end = time.millis() + millis; time.millis() < end; time.sleep(50)) {
            String node = write();
            servers.forEach(FakeReplication::catchUp);
            if (!node.equals(NOWHERE)) {
                int reign = reigns.getOrDefault(node, -1);
                assertThat(reign)
                        .as(() -> "a write on " + node + ": " + story())
                        .isGreaterThanOrEqualTo(writtenReign);
                writtenReign = reign;
            }
        }
    }

    private void note(String what, FakeReplication node) {
        steps.add(time.millis() + " " + what + " " + node.name);
    }

    private String story() {
        return "at " + time.millis() + " " + states() + ", " + findings() + " after " + steps;
    }
}
