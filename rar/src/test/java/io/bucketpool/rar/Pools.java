package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.server.ServerQuirks;
import jakarta.resource.ResourceException;
import java.util.Map;

/** What the tests of other packages need of the adapter, and a server has no way to ask. */
public final class Pools {
    private Pools() {}

    public static JdbcPool of(BucketManagedConnectionFactory factory) throws ResourceException {
        return factory.pools().find(factory.getPoolName()).pool();
    }

    public static Map<String, String> given(BucketManagedConnectionFactory factory) {
        return factory.given();
    }

    public static JdbcPool startTrial(JdbcSettings settings, ServerQuirks server, String beside) {
        return TrialPool.start(settings, server, DefinedPool.named(beside).flatMap(DefinedPool::running));
    }
}
