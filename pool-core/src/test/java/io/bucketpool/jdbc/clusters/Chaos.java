package io.bucketpool.jdbc.clusters;

import static org.awaitility.Awaitility.await;

import com.google.errorprone.annotations.FormatMethod;
import io.bucketpool.NodeSnapshot.State;
import io.bucketpool.testing.Replication;
import io.bucketpool.testing.Replication.Setup;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/**
 * Does random things to a cluster and its pool, under numbered writes. The seed alone decides what. After each step the true
 * primary can be reached, and writes must succeed on it.
 *
 * <p>It leaves out what no pool could get right. An old primary stays away until the pool has written to the new one, and a
 * replica is not stopped for a backup at the very moment when its primary goes away, which is how a promotion looks. A stock
 * replica that is merely stopped may be one of several, so its promotion ends with a reset, or with repointing the other.
 */
final class Chaos {
    private static final List<Outage> OF_ANY_NODE =
            List.of(Outage.CUT, Outage.SILENCE, Outage.STALL, Outage.KILL, Outage.SHUTDOWN);

    private final Setup setup;
    private final Replication cluster;
    private final Shop shop;
    private final NumberedWrites writes;
    private final Random random;
    private final List<String> steps = new ArrayList<>();
    private final long start = System.nanoTime();

    private int primary;
    private final Map<Integer, Outage> away = new TreeMap<>();

    /** Old primaries, and replicas that still follow one. */
    private final Set<Integer> stale = new TreeSet<>();

    Chaos(Setup setup, Replication cluster, Shop shop, NumberedWrites writes, long seed) {
        this.setup = setup;
        this.cluster = cluster;
        this.shop = shop;
        this.writes = writes;
        random = new Random(seed);
    }

    /** A round is a failover and a few mishaps. */
    void run(int rounds) throws Exception {
        writes.awaitMore();
        for (int round = 0; round < rounds; round++) {
            mishap();
            failOver();
            if (random.nextInt(4) > 0) {
                bringBack(pick(away::containsKey));
            }
            losePrimaryForAWhile();
            mishap();
        }
    }

    /** What has been done so far, a step to a line. */
    String steps() {
        return String.join("\n", steps);
    }

    private void mishap() throws Exception {
        switch (random.nextInt(6)) {
            case 0 -> losePrimaryForAWhile();
            case 1 -> takeAway(pick(this::isOtherAndHere), pick(OF_ANY_NODE));
            case 2 -> bringBack(pick(away::containsKey));
            case 3 -> rejoin(pick(node -> isOtherAndHere(node) && stale.contains(node)));
            case 4 -> backUp(pick(this::isSoundReplica));
            default -> restartPool();
        }
        writes.awaitMore();
    }

    private void failOver() throws Exception {
        int heir = pick(node -> node != primary);
        makeSound(heir);
        boolean unseen = random.nextInt(5) == 0;
        if (unseen) {
            note("stop the pool");
            shop.stop();
        }
        Outage outage = pick(List.of(Outage.values()));
        takeAway(primary, outage);
        pause(pick(List.of(0, 0, 300, 2_500)));
        boolean reset = random.nextBoolean() || (setup.isStock() && !setup.isMariaDb());
        note("promote %s%s", heir, reset ? " and reset it" : "");
        writes.expectOn(heir);
        if (reset) {
            cluster.promoteAndReset(heir);
        } else {
            cluster.promote(heir);
        }
        primary = heir;
        IntStream.range(0, cluster.size()).filter(node -> node != heir).forEach(stale::add);
        if (setup.isStock() && !reset) {
            rejoin(pick(this::isOtherAndHere));
        }
        if (unseen) {
            restartPool();
        }
        note("followed after %s ms (%s%s)", writes.awaitMore().toMillis(), outage, unseen ? ", by a new pool" : "");
    }

    private void losePrimaryForAWhile() throws Exception {
        takeAway(primary, pick(List.of(Outage.values())));
        switch (random.nextInt(6)) {
            case 0 -> {
                restartPool();
                // Longer than a new pool waits for a node that it has not heard.
                pause(4_000);
            }
            case 1 -> {
                int other = pick(this::isOtherAndHere);
                takeAway(other, pick(OF_ANY_NODE));
                bringBack(other);
                pause(1_500);
            }
            default -> pause(pick(List.of(300, 300, 1_500, 2_500)));
        }
        Outage outage = away.get(primary);
        bringBack(primary);
        note("served again after %s ms (%s)", writes.awaitMore().toMillis(), outage);
    }

    private void backUp(int node) throws Exception {
        if (node >= 0) {
            note("stop the replication of %s for a backup", node);
            cluster.stopReplicating(node);
            writes.awaitMore(200);
            takeAway(primary, pick(OF_ANY_NODE));
            pause(2_000);
            bringBack(primary);
            note("resume the replication of %s", node);
            cluster.resume(node);
        }
    }

    /** Readies a node for its promotion, and gives the pool the time to see it as a replica. */
    private void makeSound(int node) throws SQLException {
        bringBack(node);
        if (stale.contains(node) || !cluster.catchesUp(node, primary, Duration.ofSeconds(5))) {
            rejoin(node);
        }
        await().atMost(Duration.ofSeconds(30)).until(() -> shop.node(node).state() == State.STANDBY);
        writes.awaitMore(75);
    }

    private void rejoin(int node) throws SQLException {
        if (node >= 0) {
            note("make %s a replica of %s", node, primary);
            cluster.rejoin(node, primary);
            stale.remove(node);
        }
    }

    private void takeAway(int node, Outage outage) throws SQLException {
        if (node >= 0) {
            note("%s of %s", outage, node);
            outage.begin(cluster, shop, node);
            away.put(node, outage);
        }
    }

    private void bringBack(int node) throws SQLException {
        Outage outage = away.remove(node);
        if (outage != null) {
            note("end the %s of %s", outage, node);
            outage.end(cluster, shop, node);
        }
    }

    private void restartPool() {
        note("start a new pool");
        shop.restart();
    }

    private void pause(int millis) throws InterruptedException {
        Thread.sleep(millis);
        writes.assertNoneStrayed();
    }

    private boolean isOtherAndHere(int node) {
        return node != primary && !away.containsKey(node);
    }

    private boolean isSoundReplica(int node) {
        return isOtherAndHere(node) && !stale.contains(node);
    }

    /** One of the nodes that fit, or -1. */
    private int pick(IntPredicate fits) {
        List<Integer> nodes =
                IntStream.range(0, cluster.size()).filter(fits).boxed().toList();
        return nodes.isEmpty() ? -1 : pick(nodes);
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @FormatMethod
    private void note(String format, Object... values) {
        steps.add("%6d ms  %s".formatted((System.nanoTime() - start) / 1_000_000, format.formatted(values)));
    }
}
