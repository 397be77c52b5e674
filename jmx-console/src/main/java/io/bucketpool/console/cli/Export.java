package io.bucketpool.console.cli;

import io.bucketpool.console.remote.Reading;
import io.bucketpool.console.remote.Server;
import io.bucketpool.console.remote.SettingReading;
import io.bucketpool.internal.text.PoolNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * A pool's present settings as lines for its server's own tool, addressed as the install scripts name things.
 *
 * <p>The size is written as {@code maxPoolSize}, with {@code bucketSize} only if that was given, since it rounds the maximum
 * up. A stored {@code bucketCount} is removed, since a pool whose three values disagree does not start.
 */
final class Export {
    private static final String COUNT = "bucketCount";
    private static final Set<String> SIZE = Set.of("bucketSize", COUNT, "maxPoolSize");

    private static final String PROPERTY = "$pool/connection-definitions=$definition/config-properties=";

    private static final String REMOVE = """
            if (outcome == success) of %1$s:read-resource
              %1$s:remove
            end-if
            """;

    private static final String STORE = """
            if (outcome == success) of %1$s:read-resource
              %1$s:write-attribute(name=value, value=%2$s)
            else
              %1$s:add(value=%2$s)
            end-if
            """;

    /** The kinds of lines. */
    enum Format {
        WILDFLY,
        PAYARA,
        PROPERTIES;

        static Format of(Server server) {
            if (server.hasDomain("jboss.as")) {
                return WILDFLY;
            }
            return server.hasDomain("amx-support") ? PAYARA : PROPERTIES;
        }
    }

    private final String poolName;
    private final List<SettingReading> settings;
    private final boolean resizes;

    Export(Reading reading, boolean onlyChanged) {
        poolName = reading.snapshot().name();
        resizes = !onlyChanged
                || reading.settings().stream().anyMatch(setting -> SIZE.contains(setting.name()) && setting.changed());
        settings = reading.settings().stream()
                .filter(setting -> !setting.name().equals(COUNT))
                .filter(setting -> reading.bucketSizeGiven() || !setting.name().equals("bucketSize"))
                .filter(setting -> SIZE.contains(setting.name()) ? resizes : !onlyChanged || setting.changed())
                .toList();
    }

    List<String> lines(Format format) {
        if (settings.isEmpty()) {
            return List.of("# No setting differs from the configured ones.");
        }
        return switch (format) {
            case WILDFLY -> wildFly();
            case PAYARA -> payara();
            case PROPERTIES -> properties();
        };
    }

    /** The install script gives the entry's one connection definition a name that varies, so the lines look it up. */
    private List<String> wildFly() {
        List<String> lines = new ArrayList<>(List.of(
                "# Run with: jboss-cli.sh --connect --file=THIS_FILE",
                "set pool=/subsystem=resource-adapters/resource-adapter=" + PoolNames.inWildFly(poolName),
                "for definition in $pool:read-children-names(child-type=connection-definitions)"));
        if (resizes) {
            lines.addAll(REMOVE.formatted(PROPERTY + COUNT).lines().toList());
        }
        for (SettingReading setting : settings) {
            lines.addAll(STORE.formatted(PROPERTY + setting.name(), forWildFly(setting))
                    .lines()
                    .toList());
        }
        lines.addAll(List.of("done", "echo Stored. The reload that WildFly asks for can wait."));
        return lines;
    }

    /** Limits have colons and semicolons, which mean something there. No live value has a quote, a backslash or a dollar. */
    private static String forWildFly(SettingReading setting) {
        String value = setting.value().toString();
        return value.matches("\\w+") ? value : '"' + value + '"';
    }

    /** An empty value removes a property. The ping starts the pool again, which Payara leaves to the next borrower. */
    private List<String> payara() {
        String entry = PoolNames.inPayara(poolName);
        String property = " resources.connector-connection-pool." + entry + ".property.";
        StringBuilder command = new StringBuilder("set");
        if (resizes) {
            command.append(property + COUNT + "=");
        }
        settings.forEach(setting -> command.append(property + setting.name() + "=" + setting.value()));
        return List.of(
                "# Run with: asadmin multimode --file THIS_FILE",
                "# Payara restarts a pool whose stored settings change, which can fail requests. Choose a quiet moment.",
                command.toString(),
                "ping-connection-pool " + entry);
    }

    private List<String> properties() {
        List<String> lines = new ArrayList<>();
        lines.add("# Put these in the pool's properties" + (resizes ? ", and take " + COUNT + " out." : "."));
        settings.forEach(setting -> lines.add(setting.name() + "=" + setting.value()));
        return lines;
    }
}
