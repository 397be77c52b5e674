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
public record ReservedConnections(int forRecovery, Cluster cluster, boolean hasLocks) {
    public static ReservedConnections of(Connector<?> connector) {
        return connector instanceof DatabaseConnector<?> database
                ? new ReservedConnections(database.reservedConnections(), database.cluster(), database.hasLocks())
                : new ReservedConnections(connector.reservedConnections(), Cluster.NONE, false);
    }

    /** The same, for the nodes that {@code nodesFile} has brought. */
    public ReservedConnections with(List<String> nodes) {
        return new ReservedConnections(forRecovery, cluster.with(nodes), hasLocks);
    }

    /** How many {@link Control} connections the pool keeps. In a cluster, the primary's serves a shared limit too. */
    public int forControl(PoolSettings settings) {
        return Math.max(cluster.nodes().size(), Math.min(1, settings.count(Setting.SHARED_LIMIT)));
    }

    public int inAll(PoolSettings settings) {
        return forRecovery + forControl(settings);
    }

    /** Refuses a {@code sharedLimit} that cannot be kept, and a {@code connectionLimit} that would leave nothing to lend. */
    public void check(PoolSettings settings) {
        int shared = settings.count(Setting.SHARED_LIMIT);
        if (shared > 0 && !hasLocks) {
            throw Refusal.of(
                    Setting.SHARED_LIMIT.key(), shared, "it needs the session locks of PostgreSQL, MariaDB or MySQL");
        }
        if (shared > 0 && cluster.hasNodes() && !cluster.isForWrites()) {
            throw Refusal.of(
                    Setting.SHARED_LIMIT.key(),
                    shared,
                    "one server must keep the count, so with nodes it needs nodeRole=primary, or auto without readOnly");
        }
        int limit = settings.count(Setting.CONNECTION_LIMIT);
        int kept = inAll(settings);
        if (limit != 0 && limit <= kept) {
            String uses = Stream.of(forRecovery + " for recovery", forControl(settings) + " for control")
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
        // Only the databases that have locks have known roles.
        if (!(cluster.isForWrites() && hasLocks) && buckets < mayServe) {
            warnings.add("bucketCount=" + buckets + " leaves some of the " + mayServe
                    + " nodes without work, since a bucket belongs to one node; lower bucketSize");
        }
        return warnings;
    }
}
