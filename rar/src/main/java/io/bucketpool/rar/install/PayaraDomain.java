package io.bucketpool.rar.install;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** A Payara domain's configuration, as {@code asadmin get} lists it. */
final class PayaraDomain {
    private static final String POOLS = "resources.connector-connection-pool.";

    private final Map<String, String> values = new HashMap<>();

    PayaraDomain(String listing) {
        listing.lines()
                .map(line -> line.split("=", 2))
                .filter(pair -> pair.length == 2)
                .forEach(pair -> values.put(pair[0], pair[1]));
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

    boolean hasEntry(String entry) {
        return values.containsKey("resources.jdbc-connection-pool." + entry + ".name")
                || values.containsKey(POOLS + entry + ".name");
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

    boolean matches(PayaraPool pool) {
        return under(POOLS + pool.entry() + ".property.").equals(pool.settings())
                && under(POOLS + pool.entry() + ".").entrySet().containsAll(PayaraPool.ATTRIBUTES.entrySet())
                && boundTo(pool.entry()).containsAll(pool.jndiNames());
    }

    private Map<String, String> under(String prefix) {
        Map<String, String> found = new TreeMap<>();
        values.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                found.put(name.substring(prefix.length()), value);
            }
        });
        return found;
    }
}
