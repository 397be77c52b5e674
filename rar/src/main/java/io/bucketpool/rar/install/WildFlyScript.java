package io.bucketpool.rar.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;

/** The jboss-cli commands that install the adapter and its pools. */
final class WildFlyScript {
    private static final String DEPLOY = """
            if (outcome == failed) of /deployment=bucketpool.rar:read-resource
                /deployment=bucketpool.rar:add(enabled=true, content=[{input-stream-index=%s}])
            end-if
            """;

    /**
     * Each pool has an entry of its own, so that replacing one restarts no other. The server's pool holds only shells,
     * and its maximum is beyond any of ours. With tracking on, it would kill a handle that is open when a transaction
     * ends.
     */
    private static final String POOL = """

            if (outcome == success) of %1$s:read-resource
                %1$s:remove{allow-resource-service-restart=true}
            end-if
            batch
                %1$s:add(archive=bucketpool.rar, transaction-support=LocalTransaction)
                %2$s:add(class-name=io.bucketpool.rar.BucketManagedConnectionFactory, jndi-name=%3$s, \
            min-pool-size=0, max-pool-size=100000, tracking=false)
            %4$s\
                %1$s:activate
            run-batch
            """;

    private static final String SETTING = """
                %s/config-properties=%s:add(value=%s)
            """;

    private WildFlyScript() {}

    static String install(Path rar, List<PoolFile> pools) {
        return DEPLOY.formatted(quote(rar.toString()))
                + pools.stream().map(WildFlyScript::install).collect(joining());
    }

    private static String install(PoolFile pool) {
        String name = "bucketpool-" + URLEncoder.encode(pool.poolName(), UTF_8).replace("*", "%2A");
        String entry = "/subsystem=resource-adapters/resource-adapter=" + name;
        String definition = entry + "/connection-definitions=" + name;
        String jndiName = pool.jndiName().startsWith("java:") ? pool.jndiName() : "java:/" + pool.jndiName();
        String settings = pool.settings().entrySet().stream()
                .map(setting -> SETTING.formatted(definition, setting.getKey(), quote(setting.getValue())))
                .collect(joining());
        return POOL.formatted(entry, definition, quote(jndiName), settings);
    }

    private static String quote(String text) {
        return '"'
                + text.replaceAll("[\\\\\"$`]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r")
                + '"';
    }
}
