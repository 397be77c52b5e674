package io.bucketpool.rar.install;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.PoolNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * The jboss-cli commands that install the adapter, and add and remove pools. Each pool has a resource-adapter entry of
 * its own.
 */
final class WildFlyScript {
    private static final String ENTRIES = "/subsystem=resource-adapters/resource-adapter=";
    private static final String TRIAL = ENTRIES + "bucketpool.trial";

    /** A removed definition keeps its name until the next reload, so each run needs a new one. */
    private static final String ADAPTER = """
            set run=`/core-service=platform-mbean/type=runtime:read-attribute(name=uptime)`
            if (outcome == failed) of /deployment=bucketpool.rar:read-resource
            /deployment=bucketpool.rar:add(enabled=true, content=[{input-stream-index=%s}])
            end-if
            """;

    /**
     * A new pool starts at once. WildFly cannot replace an entry that it booted with, so a changed pool waits for a
     * reload; a trial that opens no connection shows first that it will start then.
     */
    private static final String POOL = """

            if (outcome == failed) of %1$s:read-resource
            batch
            %1$s:add(archive=bucketpool.rar, transaction-support=XATransaction)
            %3$s
            %1$s:activate
            run-batch
            else
            batch
            %2$s:add(archive=bucketpool.rar, transaction-support=XATransaction)
            %4$s
            %2$s:activate
            run-batch
            %2$s:remove{allow-resource-service-restart=true}
            for old in %1$s:read-children-names(child-type=connection-definitions)
            batch
            %1$s/connection-definitions=$old:remove
            %3$s
            run-batch
            done
            end-if
            """;

    /**
     * The server's own pool holds only managed connections, so its maximum is set beyond any of ours. Tracking is off,
     * or the server would kill a handle that is open when a transaction ends.
     *
     * <p>WildFly recovers nothing unless it has a user and a password, so it is given dummies, and recovery connects
     * with the pool's own. WildFly first asks for a connection under the dummies. That is refused at once, so recovery
     * never waits for an exhausted pool.
     */
    private static final String DEFINITION = "%s:add(class-name=io.bucketpool.rar.BucketManagedConnectionFactory,"
            + " jndi-name=%s, min-pool-size=0, max-pool-size=100000, tracking=false,"
            + " recovery-username=bucketpool-recovery, recovery-password=unused)";

    private static final String SETTING = "\n%s/config-properties=%s:add(value=%s)";

    private static final String OUTCOME = """

            if (result == running) of :read-attribute(name=server-state)
            echo Installed and running.
            else
            echo Installed. Reload the server to apply all changes.
            end-if
            """;

    private static final String REMOVAL = """
            if (outcome == success) of %1$s:read-resource
            %1$s:remove
            echo Removed %2$s.
            else
            echo There is no %2$s.
            end-if
            """;

    private WildFlyScript() {}

    static String install(Path rar, List<PoolFile> pools) {
        PoolFile.requireDistinct(pools, "jndiName", WildFlyScript::jndiName);
        return ADAPTER.formatted(quote(rar.toString()))
                + pools.stream().map(WildFlyScript::install).collect(joining())
                + OUTCOME;
    }

    static String remove(List<String> poolNames) {
        return poolNames.stream()
                .map(PoolNames::inWildFly)
                .map(entry -> REMOVAL.formatted(ENTRIES + entry, entry))
                .collect(joining());
    }

    private static String install(PoolFile pool) {
        String name = PoolNames.inWildFly(pool.poolName());
        return POOL.formatted(
                ENTRIES + name,
                TRIAL,
                define(ENTRIES + name + "/connection-definitions=" + name + "-$run", jndiName(pool), pool.settings()),
                define(TRIAL + "/connection-definitions=trial", "java:/bucketpool.trial", pool.trialSettings()));
    }

    private static String jndiName(PoolFile pool) {
        return pool.jndiName().startsWith("java:") ? pool.jndiName() : "java:/" + pool.jndiName();
    }

    private static String define(String address, String jndiName, Map<String, String> settings) {
        return DEFINITION.formatted(address, quote(jndiName))
                + settings.entrySet().stream()
                        .map(setting -> SETTING.formatted(address, setting.getKey(), quote(setting.getValue())))
                        .collect(joining());
    }

    private static String quote(String text) {
        return '"'
                + text.replaceAll("[\\\\\"$`]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r")
                + '"';
    }
}
