package io.bucketpool.console.tab;

import io.bucketpool.console.remote.Bucket;
import io.bucketpool.console.remote.Slot;
import io.bucketpool.console.remote.Snapshot;
import java.util.Optional;

/**
 * A bucket or a connection, by id, so that it stays selected when it moves.
 *
 * @param connectionId 0 for the bucket itself
 */
record Selection(long bucketId, long connectionId) {
    static final Selection NOTHING = new Selection(-1, 0);

    Optional<Bucket> bucket(Snapshot snapshot) {
        return snapshot.buckets().stream()
                .filter(bucket -> connectionId == 0
                        ? bucket.id() == bucketId
                        : bucket.slots().stream().anyMatch(this::is))
                .findAny();
    }

    Optional<Slot> slot(Snapshot snapshot) {
        return snapshot.buckets().stream()
                .flatMap(bucket -> bucket.slots().stream())
                .filter(this::is)
                .findAny();
    }

    boolean is(Slot slot) {
        return connectionId != 0 && slot.connectionId() == connectionId;
    }
}
