package io.bucketpool.rar;

import java.util.Map;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.rar.server.ServerQuirks;
import jakarta.resource.ResourceException;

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
        return TrialPool.start(settings, server, beside);
    }
}
