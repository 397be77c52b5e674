package io.bucketpool.rar.server;

import io.bucketpool.internal.text.Refusal;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.util.Optional;

/** Where servers differ in ways that the specification gives an adapter no means to ask about. */
public interface ServerQuirks extends ApplicationServer {
    /** What is assumed of any server that is not known to differ. */
    ServerQuirks STANDARD = new ServerQuirks() {};

    /** Whether the server deletes and changes definitions without stopping the adapter, or telling it. */
    default boolean dropsDefinitionsSilently() {
        return false;
    }

    /** Whether the server still has this definition, or one equal to it. */
    default boolean holds(ManagedConnectionFactory definition) {
        return true;
    }

    /**
     * Whether a managed connection that fails to give a connection counts as busy for ever, unless it reports itself
     * broken.
     */
    default boolean losesFailedManagedConnections() {
        return false;
    }

    /** Whether a recovery scan that failed on this thread would be taken to have found nothing, for good. */
    default boolean trustsFailedScan() {
        return false;
    }

    /** Whether the server will ever look for branches in doubt of the pool that it is defining on this thread. */
    default boolean recoversThisDefinition() {
        return true;
    }

    /** That attribute of the connection definition {@code ENTRY/DEFINITION}, with its expressions resolved. */
    default String recoveryPassword(String definition) {
        throw Refusal.of("protectedSettings", definition, "only WildFly keeps settings there");
    }

    /** Called when a pool has started, and when one begins to close. */
    default void poolsChanged() {}

    /** Empty if the server has no metrics page. */
    default Optional<MetricsEndpoint> metricsEndpoint() throws ReflectiveOperationException {
        return Optional.empty();
    }
}
