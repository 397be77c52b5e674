package io.bucketpool.testing.simulation;

import io.bucketpool.SessionResets;
import io.bucketpool.SlowQuery;
import io.bucketpool.internal.spi.DatabaseConnector;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.spi.Work;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A database's connector that knows nothing of logins and statements. */
public interface BlindConnector<C> extends DatabaseConnector<C> {
    @Override
    default C open(Duration timeout) throws Exception {
        return open(cluster().orOneUnnamed().get(0), timeout);
    }

    @Override
    default String fleetName() {
        return "fleet";
    }

    @Override
    default boolean hasLocks() {
        return false;
    }

    @Override
    default boolean isRefusal(Throwable failure) {
        return false;
    }

    @Override
    default boolean hasNewCredentials() {
        return false;
    }

    @Override
    default void allowLogin(String node) {}

    @Override
    default NodeReport reached(C connection) {
        return NodeReport.NO_ROLE;
    }

    @Override
    default void checkNodes(List<String> nodes) {}

    @Override
    default void forgetFormerNodes() {}

    @Override
    default void drained() {}

    @Override
    default Optional<Lookout<C>> lookout() {
        return Optional.empty();
    }

    @Override
    default Work work(C connection) {
        return Work.UNKNOWN;
    }

    @Override
    default long lastCall(C connection) {
        return 0;
    }

    @Override
    default long user(C connection) {
        return UNSEEN;
    }

    @Override
    default boolean cancel(C connection, BooleanSupplier isSameBorrow) {
        return false;
    }

    @Override
    default boolean hasLiveCredentials() {
        return false;
    }

    @Override
    default SessionResets sessionResets() {
        return SessionResets.NONE;
    }

    @Override
    default List<SlowQuery> slowQueries() {
        return List.of();
    }
}
