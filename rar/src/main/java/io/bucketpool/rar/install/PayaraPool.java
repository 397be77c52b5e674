package io.bucketpool.rar.install;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.text.PoolNames;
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
            throw new IllegalArgumentException(file.path() + ": jndiName=" + file.jndiName()
                    + " is refused: Payara allows no colon, comma or apostrophe in it. Give one like jdbc/orders");
        }
        return new PayaraPool(PoolNames.inPayara(file.poolName()), List.of(file.jndiName()), file.settings());
    }

    static PayaraPool trialOf(PoolFile file) {
        return new PayaraPool("bucketpool-trial", List.of(), file.trialSettings());
    }

    /** What {@code add-resources} reads. Unlike {@code --property}, it has a way to write every character. */
    static String xml(List<PayaraPool> pools) {
        return """
                <?xml version="1.0" encoding="UTF-8"?>
                <!DOCTYPE resources PUBLIC "-//Payara.fish//DTD Payara Server 4 Resource Definitions//EN"
                  "payara-resources_1_8.dtd">
                <resources>
                %s</resources>
                """.formatted(pools.stream().map(PayaraPool::xml).collect(joining()));
    }

    private String xml() {
        StringBuilder xml = new StringBuilder("<connector-connection-pool name=" + quote(entry));
        ATTRIBUTES.forEach((name, value) -> xml.append(" " + name + "=" + quote(value)));
        xml.append(">\n");
        settings.forEach(
                (name, value) -> xml.append("<property name=" + quote(name) + " value=" + quote(value) + "/>\n"));
        xml.append("</connector-connection-pool>\n");
        jndiNames.forEach(name ->
                xml.append("<connector-resource jndi-name=" + quote(name) + " pool-name=" + quote(entry) + "/>\n"));
        return xml.toString();
    }

    private static String quote(String text) {
        return text.codePoints()
                .mapToObj(c -> c < ' ' || "\"&<".indexOf(c) >= 0 ? "&#" + c + ";" : Character.toString(c))
                .collect(joining("", "\"", "\""));
    }

    /** Leaves out the settings, which hold secrets. */
    @Override
    public String toString() {
        return entry;
    }
}
