package io.bucketpool.console.tab;

import io.bucketpool.BucketSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SlotSnapshot;
import java.util.Optional;

/**
 * A node by name, or else a bucket or a connection by id, so that it stays selected when it moves.
 *
 * @param connectionId 0 for the bucket itself
 */
record Selection(long bucketId, long connectionId, String node) {
    static final Selection NOTHING = new Selection(-1, 0);

    Selection(long bucketId, long connectionId) {
        this(bucketId, connectionId, "");
    }

    static Selection ofNode(String name) {
        return new Selection(-1, 0, name);
    }

    Optional<NodeSnapshot> node(PoolSnapshot snapshot) {
        return snapshot.nodes().stream().filter(any -> any.name().equals(node)).findAny();
    }

    Optional<BucketSnapshot> bucket(PoolSnapshot snapshot) {
        return snapshot.buckets().stream().filter(this::isIn).findAny();
    }

    boolean isIn(BucketSnapshot bucket) {
        return connectionId == 0
                ? bucket.id() == bucketId
                : bucket.slots().stream().anyMatch(this::is);
    }

    Optional<SlotSnapshot> slot(PoolSnapshot snapshot) {
        return snapshot.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(this::is)
                .findAny();
    }

    boolean is(SlotSnapshot slot) {
        return connectionId != 0 && slot.connectionId() == connectionId;
    }
}
