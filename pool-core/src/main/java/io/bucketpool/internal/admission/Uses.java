package io.bucketpool.internal.admission;

import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.spi.DatabaseConnector;
import org.jspecify.annotations.Nullable;

/** Asks the connector who is using a lent slot. A pool that is not a database's cannot tell. */
public record Uses<C>(@Nullable DatabaseConnector<C> database) {
    long user(Slot<?> slot) {
        return database == null ? DatabaseConnector.UNSEEN : database.user(connection(slot));
    }

    long lastCall(Slot<?> slot) {
        return database == null ? 0 : database.lastCall(connection(slot));
    }

    @SuppressWarnings("unchecked") // Admission has only this pool's slots.
    private C connection(Slot<?> slot) {
        return (C) slot.connection();
    }
}
