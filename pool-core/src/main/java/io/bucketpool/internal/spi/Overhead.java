package io.bucketpool.internal.spi;

import static java.util.stream.Collectors.joining;

import io.bucketpool.Connector;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.LiveSettings;
import io.bucketpool.internal.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a connector asks of its pool's settings, chiefly room for the connections that are never lent.
 *
 * @param forRecovery see {@link Connector#reservedConnections}
 */
public record Overhead(int forRecovery, Cluster cluster) {
    public static Overhead of(Connector<?> connector) {
        return new Overhead(
                connector.reservedConnections(),
                connector instanceof DatabaseConnector<?> database ? database.cluster() : Cluster.NONE);
    }

    /** How many {@link Control} connections the pool keeps. */
    public int controls() {
        return cluster.nodes().size();
    }

    /** Refuses a {@code connectionLimit} that would leave nothing to lend. */
    public void check(PoolSettings settings) {
        int limit = (Integer) settings.get(Setting.CONNECTION_LIMIT);
        int kept = forRecovery + controls();
        if (limit != 0 && limit <= kept) {
            String uses = Stream.of(forRecovery + " for recovery", controls() + " for control")
                    .filter(use -> !use.startsWith("0 "))
                    .collect(joining(" and "));
            throw Refusal.of(
                    Setting.CONNECTION_LIMIT.key(),
                    limit,
                    "this pool keeps " + uses + ", so it must be 0 or at least " + (kept + 1));
        }
    }

    /** As {@link LiveSettings#warnings}, and those too. */
    public List<String> warnings(LiveSettings settings) {
        List<String> warnings = new ArrayList<>(settings.warnings());
        int buckets = settings.count(Setting.BUCKET_COUNT);
        int mayServe = cluster.nodes().size() - (cluster.role() == Cluster.Wanted.REPLICA ? 1 : 0);
        if (cluster.role() != Cluster.Wanted.PRIMARY && buckets < mayServe) {
            warnings.add("bucketCount=" + buckets + " leaves some of the " + mayServe
                    + " nodes without work, since a bucket belongs to one node; lower bucketSize");
        }
        return warnings;
    }
}
