package io.bucketpool.installer.payara;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A Payara domain's configuration, as {@code asadmin get} lists it. */
final class PayaraDomain {
    /** The target that is the domain's own server. */
    static final String OWN_SERVER = "server";

    static final String POOLS = "resources.connector-connection-pool.";
    static final String JDBC_POOLS = "resources.jdbc-connection-pool.";
    static final String JDBC_RESOURCES = "resources.jdbc-resource.";
    static final String SERVERS = "servers.server.";
    private static final String GROUPS = "deployment-groups.deployment-group.";
    private static final String CLUSTERS = "clusters.cluster.";

    /**
     * A line that begins otherwise goes on with the value before it, as SQL of several lines does. All entries but the few
     * named here have a hyphen in one of their first two parts, which no name in SQL has.
     */
    private static final Pattern ENTRY = Pattern.compile("\\R(?=(?:[a-z]+\\.)?[a-z]+(?:-[a-z]+)+[.=]"
            + "|(?<kind>config|server|node|cluster|application)s\\.\\k<kind>\\.|nodes\\.freeze=|domain\\.(?:version|locale)="
            + "|property\\.[^\\s=]+=|Command get executed successfully)");

    private final Map<String, String> values = new TreeMap<>();

    PayaraDomain(String listing) {
        ENTRY.splitAsStream(listing.stripTrailing())
                .map(entry -> entry.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> values.put(pair[0], pair[1]));
    }

    static String transactionsOf(String config) {
        return "configs.config." + config + ".transaction-service.";
    }

    Optional<String> get(String dottedName) {
        return Optional.ofNullable(values.get(dottedName));
    }

    boolean hasAdapter() {
        return values.containsKey("applications.application." + PayaraPool.ADAPTER + ".name");
    }

    /** Whether Bucketpool has a pool in this entry. Two names can be written alike, so the entry says whose it is. */
    boolean hasPool(String entry, String poolName) {
        return PayaraPool.ADAPTER.equals(values.get(POOLS + entry + ".resource-adapter-name"))
                && get(POOLS + entry + ".property.poolName").map(String::strip).equals(Optional.of(poolName));
    }

    /** The Bucketpool pool in this entry, with its settings as they are written. */
    PoolFile pool(String entry) {
        Map<String, String> settings = properties(POOLS + entry + ".");
        String name = settings.getOrDefault("poolName", entry).strip();
        return new PoolFile(name, name, "", settings);
    }

    boolean hasEntry(String entry) {
        return hasJdbcPool(entry) || values.containsKey(POOLS + entry + ".name");
    }

    boolean hasJdbcPool(String name) {
        return values.containsKey(JDBC_POOLS + name + ".name");
    }

    /** Whether anything has this JNDI name but a resource of this entry. */
    boolean isTaken(String jndiName, String entry) {
        return !boundTo(entry).contains(jndiName)
                && values.entrySet().stream()
                        .anyMatch(each -> each.getKey().matches("resources\\..*\\.jndi-name")
                                && each.getValue().equals(jndiName));
    }

    List<String> boundTo(String entry) {
        return values.entrySet().stream()
                .filter(each -> each.getKey().matches("resources\\.connector-resource\\..*\\.pool-name")
                        && each.getValue().equals(entry))
                .flatMap(each -> get(each.getKey().replaceFirst("pool-name$", "jndi-name")).stream())
                .toList();
    }

    /** A file gives one JNDI name, and an adopted pool may have several. They stay unless that one has changed. */
    PayaraPool withOtherNames(PayaraPool pool) {
        List<String> bound = boundTo(pool.entry());
        return bound.containsAll(pool.jndiNames()) ? new PayaraPool(pool.entry(), bound, pool.settings()) : pool;
    }

    boolean matches(PayaraPool pool) {
        return under(POOLS + pool.entry() + ".property.").equals(pool.settings())
                && under(POOLS + pool.entry() + ".").entrySet().containsAll(PayaraPool.ATTRIBUTES.entrySet())
                && boundTo(pool.entry()).containsAll(pool.jndiNames());
    }

    /** The names of all elements of a kind, such as {@code resources.jdbc-resource.}, whose key attribute this is. */
    List<String> names(String kind, String key) {
        return under(kind).entrySet().stream()
                .filter(each -> each.getKey().equals(each.getValue() + "." + key))
                .map(Map.Entry::getValue)
                .toList();
    }

    /** The dotted name of a server, a deployment group or a cluster, with its last dot. */
    String addressOf(String target) {
        return Stream.of(SERVERS, GROUPS, CLUSTERS)
                .map(kind -> kind + target + ".")
                .filter(address -> values.containsKey(address + "name"))
                .findFirst()
                .orElseThrow(() ->
                        Refusal.of("--target", target, "the domain has no such deployment group, cluster or instance"));
    }

    /** The configurations of a target's servers. */
    List<String> configsOf(String target) {
        return serversOf(target).stream()
                .flatMap(server -> get(SERVERS + server + ".config-ref").stream())
                .distinct()
                .toList();
    }

    /** The targets that have a resource: groups and clusters, and the servers that do not have it through one of those. */
    List<String> targetsOf(String jndiName) {
        List<String> targets = new ArrayList<>();
        for (String kind : List.of(GROUPS, CLUSTERS, SERVERS)) {
            for (String target : names(kind, "name")) {
                if (values.containsKey(kind + target + ".resource-ref." + jndiName + ".ref")
                        && targets.stream().noneMatch(group -> serversOf(group).contains(target))) {
                    targets.add(target);
                }
            }
        }
        return targets;
    }

    private List<String> serversOf(String target) {
        String address = addressOf(target);
        return address.startsWith(SERVERS)
                ? List.of(target)
                : names(address + (address.startsWith(GROUPS) ? "dg-server-ref." : "server-ref."), "ref");
    }

    /** An element's own attributes. */
    Map<String, String> attributes(String address) {
        Map<String, String> attributes = under(address);
        attributes.keySet().removeIf(name -> name.contains("."));
        return attributes;
    }

    /** Whether a JDBC resource is enabled on the domain's own server. */
    boolean isEnabled(String jndiName) {
        return Stream.of(JDBC_RESOURCES, SERVERS + OWN_SERVER + ".resource-ref.")
                .allMatch(kind -> "true".equals(values.get(kind + jndiName + ".enabled")));
    }

    /** The JNDI names of a JDBC connection pool. */
    List<String> jdbcNamesOf(String pool) {
        return names(JDBC_RESOURCES, "jndi-name").stream()
                .filter(name -> pool.equals(values.get(JDBC_RESOURCES + name + ".pool-name")))
                .toList();
    }

    /** An element's properties, without their descriptions. */
    Map<String, String> properties(String address) {
        Map<String, String> all = under(address + "property.");
        Map<String, String> properties = new TreeMap<>(all);
        all.keySet().forEach(name -> properties.remove(name + ".description"));
        return properties;
    }

    Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), value);
            }
        });
        return found;
    }
}
