package io.bucketpool.installer.wildfly;

import static java.util.stream.Collectors.joining;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.install.ProtectedSettings;
import io.bucketpool.internal.text.PoolNames;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The jboss-cli commands that install the adapter, and add and remove pools. Each pool has a resource-adapter entry of
 * its own.
 */
public final class WildFlyScript {
    public static final WildFlyScript STANDALONE = new WildFlyScript("", true);

    /** For a trial beside a pool whose secrets are config properties, where the adapter may know no other place. */
    static final WildFlyScript UNPROTECTED = new WildFlyScript("", false);

    static final String FACTORY = "io.bucketpool.rar.BucketManagedConnectionFactory";

    private static final String ENTRIES = "/subsystem=resource-adapters/resource-adapter=";
    private static final String TRIAL_ENTRY = "bucketpool.trial";

    /**
     * A removed definition keeps its name until the next reload, so each run needs a new one. A server that is only
     * embedded in the command line starts nothing, and there the same input gives the same configuration.
     */
    private static final String ADAPTER = """
            if (result == DOMAIN) of :read-attribute(name=launch-type)
            echo "This is a managed domain, so give --profile=NAME."
            end-if
            set run=0
            if (result == NORMAL) of :read-attribute(name=running-mode)
            set run=`/core-service=platform-mbean/type=runtime:read-attribute(name=uptime)`
            end-if
            if (outcome == failed) of /deployment=bucketpool.rar:read-resource
            /deployment=bucketpool.rar:add(enabled=true, content=[{input-stream-index=%s}])
            end-if
            """;

    /**
     * For a script that may build an image. Nothing that a server knows of itself is both stable and unique, so an image gets an
     * expression with no default, and does not boot until it is given a name.
     */
    private static final String NODE_IDENTIFIER_GUARD = """
            set stock=none
            if (result == ADMIN_ONLY) of :read-attribute(name=running-mode)
            set stock="\\${jboss.tx.node.id:1}"
            end-if
            if (result != undefined) of /subsystem=transactions:query(where={node-identifier=$stock})
            /subsystem=transactions:write-attribute(name=node-identifier, value="\\${jboss.tx.node.id}")
            echo XA needs a name for each server, which it keeps for life. Give it in JBOSS_TX_NODE_ID, or the server will not boot.
            end-if
            if (result == "1") of /subsystem=transactions:read-attribute(name=node-identifier, resolve-expressions=true)
            :resolve-expression(expression="\\${XA is refused while the node-identifier of the transactions subsystem is 1. Give it a unique one and restart the server}")
            end-if
            """;

    private static final String DOMAIN_ADAPTER = """
            set run=%d
            if (outcome == failed) of /deployment=bucketpool.rar:read-resource
            /deployment=bucketpool.rar:add(content=[{input-stream-index=%s}])
            end-if
            """;

    private static final String GROUP_ADAPTER = """
            if (outcome == failed) of /server-group=%1$s/deployment=bucketpool.rar:read-resource
            /server-group=%1$s/deployment=bucketpool.rar:add(enabled=true)
            end-if
            """;

    /** A script that was interrupted may have left its trial. */
    private static final String OLD_TRIAL = """
            if (outcome == success) of %1$s:read-resource
            %1$s:remove{allow-resource-service-restart=true}
            end-if
            """;

    private static final String TRIAL = """
            batch
            %1$s:add(archive=bucketpool.rar, transaction-support=XATransaction)
            %2$s
            %1$s:activate
            run-batch
            %1$s:remove{allow-resource-service-restart=true}""";

    /**
     * A new pool starts at once. WildFly cannot replace an entry that it booted with, so a changed pool waits for a
     * reload; a trial that opens no connection shows first that it will start then.
     */
    private static final String POOL = """
            if (outcome == failed) of %1$s:read-resource
            batch
            %1$s:add(archive=bucketpool.rar, transaction-support=XATransaction)
            %2$s
            %1$s:activate
            run-batch
            else
            %3$s
            for old in %1$s:read-children-names(child-type=connection-definitions)
            batch
            %1$s/connection-definitions=$old:remove
            %2$s
            run-batch
            done
            end-if
            """;

    /**
     * The server's own pool holds only managed connections, so its maximum is set beyond any of ours. Tracking is off,
     * or the server would kill a handle that is open when a transaction ends.
     *
     * <p>WildFly recovers nothing unless it has a user and a password, and recovery connects with the pool's own. So the user
     * is a dummy, and the password holds the {@link ProtectedSettings}. WildFly first asks for a connection as that user. That
     * is refused at once, so recovery never waits for an exhausted pool.
     */
    private static final String DEFINITION = "%s:add(class-name=" + FACTORY
            + ", jndi-name=%s, min-pool-size=0, max-pool-size=100000, tracking=false,"
            + " recovery-username=bucketpool-recovery, recovery-password=%s%s)";

    /** For a trial. WildFly would go on scanning one that failed to start, until the next reload. */
    private static final String NO_RECOVERY = ", no-recovery=true";

    private static final String SETTING = "\n%s/config-properties=%s:add(value=%s)";

    private static final String OUTCOME = """
            if (result.running-mode == ADMIN_ONLY) of %1$s
            echo Installed. The pools start when the server does.
            end-if
            if (result.running-mode == NORMAL && result.server-state == running) of %1$s
            echo Installed and running.
            end-if
            if (result.running-mode == NORMAL && result.server-state != running) of %1$s
            echo Installed. Reload the server to apply all changes.
            end-if
            """.formatted(":read-resource(attributes-only=true, include-runtime=true)");

    private static final String DOMAIN_OUTCOME =
            "echo Installed. A new pool runs now, and a changed one from the next reload of each server.\n";

    private static final String REMOVAL = """
            if (outcome == success) of %1$s:read-resource
            %1$s:remove
            echo Removed %2$s.
            else
            echo There is no %2$s.
            end-if
            """;

    private final String entries;
    private final boolean protects;

    private WildFlyScript(String prefix, boolean protects) {
        this.protects = protects;
        entries = prefix + ENTRIES;
    }

    /** For a profile of a managed domain. */
    static WildFlyScript ofProfile(String profile) {
        return new WildFlyScript("/profile=" + quote(profile), true);
    }

    public String install(Path rar, List<PoolFile> pools) {
        return (pools.stream().anyMatch(PoolFile::isXa) ? NODE_IDENTIFIER_GUARD : "")
                + adapter(rar)
                + pools(pools)
                + OUTCOME;
    }

    /** @param groups the server groups that use this profile */
    String install(Path rar, List<PoolFile> pools, List<String> groups) {
        return DOMAIN_ADAPTER.formatted(System.currentTimeMillis(), quote(rar.toString()))
                + groups.stream()
                        .map(group -> GROUP_ADAPTER.formatted(quote(group)))
                        .collect(joining())
                + OLD_TRIAL.formatted(trialEntry())
                + pools(pools)
                + DOMAIN_OUTCOME;
    }

    String remove(List<String> poolNames) {
        return poolNames.stream()
                .map(name -> REMOVAL.formatted(entry(name), PoolNames.inWildFly(name)))
                .collect(joining());
    }

    /** Deploys the adapter unless it is there. It must come before any {@link #addition}. */
    String adapter(Path rar) {
        return ADAPTER.formatted(quote(rar.toString())) + OLD_TRIAL.formatted(trialEntry());
    }

    /** Starts a pool with these settings and removes it again, or stops the script. */
    String trial(Map<String, String> settings) {
        return TRIAL.formatted(
                trialEntry(), define(TRIAL_ENTRY, "trial", "java:/bucketpool.trial", NO_RECOVERY, settings));
    }

    /** Steps for a batch, which add a pool that starts at the next reload. */
    String addition(PoolFile pool) {
        return entry(pool.poolName()) + ":add(archive=bucketpool.rar, transaction-support=XATransaction)\n"
                + definition(pool);
    }

    String entry(String poolName) {
        return entries + PoolNames.inWildFly(poolName);
    }

    private String trialEntry() {
        return entries + TRIAL_ENTRY;
    }

    private String pools(List<PoolFile> pools) {
        PoolFile.requireDistinct(pools, "jndiName", pool -> bound(pool.jndiName()));
        return pools.stream()
                .map(pool -> POOL.formatted(entry(pool.poolName()), definition(pool), trial(pool.trialSettings())))
                .collect(joining());
    }

    private String definition(PoolFile pool) {
        String entry = PoolNames.inWildFly(pool.poolName());
        return define(entry, entry + "-$run", bound(pool.jndiName()), "", pool.settings());
    }

    static String bound(String jndiName) {
        return jndiName.startsWith("java:") ? jndiName : "java:/" + jndiName;
    }

    private String define(String entry, String name, String jndiName, String more, Map<String, String> settings) {
        String address = entries + entry + "/connection-definitions=" + name;
        Map<String, String> open = new TreeMap<>(settings);
        String secrets = protects ? ProtectedSettings.takeFrom(open) : "";
        return DEFINITION.formatted(address, quote(jndiName), quote(secrets.isEmpty() ? "unused" : secrets), more)
                + (secrets.isEmpty() ? "" : SETTING.formatted(address, ProtectedSettings.POINTER, entry + "/" + name))
                + open.entrySet().stream()
                        .map(setting -> SETTING.formatted(address, setting.getKey(), quote(setting.getValue())))
                        .collect(joining());
    }

    static String quote(String text) {
        return '"'
                + text.replaceAll("[\\\\\"$`]", "\\\\$0").replace("\n", "\\n").replace("\r", "\\r")
                + '"';
    }
}
