package io.bucketpool;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.FakeScheduler;
import java.util.Arrays;
import java.util.Random;
import org.HdrHistogram.Histogram;

/**
 * A day of traffic on a real pool of at most 96, in simulated time. Every run sees the same requests.
 *
 * <p>Requests arrive at random, and hold a connection for 4 s on average. Demand is 2 connections at night and 30 at
 * two daily peaks, and swings by 40% in waves of 20 minutes. Once an hour a burst adds 40 for half a minute. At the
 * height of every third burst, a job takes a connection and keeps it for two to five hours.
 */
public final class SimulatedDay {
    private static final int SECONDS_IN_DAY = (int) HOURS.toSeconds(24);
    private static final int SECONDS_IN_POINT = (int) MINUTES.toSeconds(10);
    private static final double MEAN_HOLD_MILLIS = 4_000;
    private static final long CONNECT_MILLIS = 50;
    private static final long CHECK_MILLIS = 1;
    private static final int BURST_STARTS = 1_500;
    private static final int BURST_LASTS = 30;

    /**
     * What the day cost. Waits are in milliseconds, and a borrow is delayed if it took longer than a check.
     *
     * @param hoursNeededInBuckets what a pool would hold that had just enough buckets of 8 at every second
     * @param open the mean for each ten minutes, as is {@code inUse}
     */
    public record Outcome(
            double hoursOpen,
            double hoursInUse,
            double hoursNeededInBuckets,
            int connects,
            double percentDelayed,
            Histogram waits,
            double[] open,
            double[] inUse) {}

    private final FakeScheduler time = new FakeScheduler();
    private final FakeConnector database = new FakeConnector(time);
    private final Random chance = new Random(1);
    private final Histogram waits = new Histogram(3);
    private final BucketPool<Link> pool;
    private int inUse;

    private SimulatedDay(String settings) {
        database.connectMillis = CONNECT_MILLIS;
        database.checkMillis = CHECK_MILLIS;
        pool = TestPools.start("day", Changes.settings("maxPoolSize=96 " + settings), database, time);
    }

    /** Takes changes to the defaults, as in {@code "bucketSize=4 minBuckets=0"}. */
    public static Outcome run(String settings) {
        return new SimulatedDay(settings).run();
    }

    private Outcome run() {
        int[] used = new int[SECONDS_IN_DAY];
        for (int second = 0; second < SECONDS_IN_DAY; second++) {
            live(second);
            used[second] = inUse;
        }
        if (!time.escaped.isEmpty()) {
            throw new AssertionError("A request failed", time.escaped.get(0));
        }
        int[] open = openAtEachSecond();
        int[] inBuckets = Arrays.stream(used)
                .map(count -> Math.max(1, (count + 7) / 8) * 8)
                .toArray();
        double delayed = waits.getTotalCount() - waits.getCountBetweenValues(0, CHECK_MILLIS);
        return new Outcome(
                hours(open),
                hours(used),
                hours(inBuckets),
                database.links.size(),
                100 * delayed / waits.getTotalCount(),
                waits,
                means(open),
                means(used));
    }

    private void live(int second) {
        if (second % HOURS.toSeconds(3) == BURST_STARTS + BURST_LASTS - 1) {
            request(chance.nextLong(HOURS.toMillis(2), HOURS.toMillis(5)));
        }
        long start = SECONDS.toMillis(second);
        double gap = MEAN_HOLD_MILLIS / demand(second);
        for (double at = gap * chance.nextExponential(); at < 1_000; at += gap * chance.nextExponential()) {
            time.sleep(start + (long) at - time.millis());
            request(1 + (long) (MEAN_HOLD_MILLIS * chance.nextExponential()));
        }
        time.sleep(start + 1_000 - time.millis());
    }

    /** The mean number of connections that requests keep busy. */
    private static double demand(int second) {
        double hour = second / 3_600.0;
        double daily =
                2 + 28 * (Math.exp(-Math.pow((hour - 10) / 2.2, 2)) + Math.exp(-Math.pow((hour - 15.5) / 2.2, 2)));
        double wave = 1 + 0.4 * Math.sin(2 * Math.PI * hour * 3);
        int sinceBurst = second % 3_600 - BURST_STARTS;
        return daily * wave + (sinceBurst >= 0 && sinceBurst < BURST_LASTS ? 40 : 0);
    }

    private void request(long holdMillis) {
        time.execute(() -> {
            long asked = time.millis();
            try (Lease<Link> lease = pool.borrow()) {
                waits.recordValue(time.millis() - asked);
                inUse++;
                time.sleep(holdMillis);
                inUse--;
            } catch (BorrowException | InterruptedException e) {
                throw new AssertionError(e);
            }
        });
    }

    private int[] openAtEachSecond() {
        int[] open = new int[SECONDS_IN_DAY];
        for (Link link : database.links) {
            long end = link.isClosed() ? link.closedAt / 1_000 : SECONDS_IN_DAY;
            for (int second = (int) (link.openedAt / 1_000); second < end; second++) {
                open[second]++;
            }
        }
        return open;
    }

    private static double hours(int[] eachSecond) {
        return Arrays.stream(eachSecond).sum() / 3_600.0;
    }

    private static double[] means(int[] eachSecond) {
        double[] means = new double[SECONDS_IN_DAY / SECONDS_IN_POINT];
        for (int second = 0; second < SECONDS_IN_DAY; second++) {
            means[second / SECONDS_IN_POINT] += (double) eachSecond[second] / SECONDS_IN_POINT;
        }
        return means;
    }
}
