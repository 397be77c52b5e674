package io.bucketpool.installer.payara;

import static java.util.stream.Collectors.joining;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.PoolNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A pool as Payara stores it: a connector connection pool and, unless it is a trial, a connector resource. */
record PayaraPool(String entry, List<String> jndiNames, Map<String, String> settings) {
    static final String ADAPTER = "bucketpool";

    /**
     * The server's pool holds only managed connections, of which any will do, and its maximum is beyond any of ours.
     */
    static final Map<String, String> ATTRIBUTES = Map.of(
            "resource-adapter-name",
            ADAPTER,
            "connection-definition-name",
            "javax.sql.DataSource",
            "match-connections",
            "false",
            "steady-pool-size",
            "0",
            "max-pool-size",
            "100000");

    static PayaraPool of(PoolFile file) {
        if (file.jndiName().matches(".*[:,'].*")) {
            throw new IllegalArgumentException(file.origin() + ": jndiName=" + file.jndiName()
                    + " is refused: Payara allows no colon, comma or apostrophe in it. Give one like jdbc/orders");
        }
        return new PayaraPool(PoolNames.inPayara(file.poolName()), List.of(file.jndiName()), file.settings());
    }

    static List<PayaraPool> allOf(List<PoolFile> files) {
        PoolFile.requireDistinct(files, "jndiName", PoolFile::jndiName);
        PoolFile.requireDistinct(files, "poolName", file -> of(file).entry());
        return files.stream().map(PayaraPool::of).toList();
    }

    static String xml(List<PayaraPool> pools) {
        return pools.stream().map(PayaraPool::xml).collect(joining());
    }

    private String xml() {
        Map<String, String> attributes = new HashMap<>(ATTRIBUTES);
        attributes.put("name", entry);
        return PayaraXml.element("connector-connection-pool", attributes, settings)
                + jndiNames.stream()
                        .map(name -> PayaraXml.element(
                                "connector-resource", Map.of("jndi-name", name, "pool-name", entry), Map.of()))
                        .collect(joining());
    }

    /** Leaves out the settings, which hold secrets. */
    @Override
    public String toString() {
        return entry;
    }
}
