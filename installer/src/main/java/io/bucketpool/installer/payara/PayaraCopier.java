package io.bucketpool.installer.payara;

import static io.bucketpool.installer.payara.PayaraDomain.JDBC_RESOURCES;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Copies Payara's own pools and resources to other names, since it cannot rename them. */
record PayaraCopier(Asadmin asadmin) {
    /** Makes a JDBC pool equal to another, and creates it first if need be. */
    void copyPool(PayaraDomain domain, String from, String to) throws IOException, InterruptedException {
        PayaraJdbcPool source = PayaraJdbcPool.in(domain, from);
        Map<String, String> attributes = new TreeMap<>(source.attributes());
        attributes.put("name", to);
        if (!domain.hasJdbcPool(to)) {
            Map<String, String> essential = new TreeMap<>(attributes);
            essential
                    .keySet()
                    .retainAll(Set.of(
                            "name",
                            "res-type",
                            "datasource-classname",
                            "driver-classname",
                            "validation-table-name",
                            "validation-classname",
                            "steady-pool-size",
                            "max-pool-size"));
            asadmin.addResources(PayaraXml.element("jdbc-connection-pool", essential, source.properties()), "domain");
        }
        complete(PayaraDomain.JDBC_POOLS + to + ".", attributes, source.properties(), Map.of());
    }

    /** Makes a JDBC resource equal to another, but for its pool, and creates it first if need be. */
    void copyResource(PayaraDomain domain, String from, String to, String pool, String target)
            throws IOException, InterruptedException {
        Map<String, String> identity = Map.of("jndi-name", to, "pool-name", pool);
        if (domain.attributes(JDBC_RESOURCES + to + ".").isEmpty()) {
            asadmin.addResources(PayaraXml.element("jdbc-resource", identity, Map.of()), target);
        }
        Map<String, String> attributes = new TreeMap<>(domain.attributes(JDBC_RESOURCES + from + "."));
        attributes.putAll(identity);
        Map<String, String> properties = domain.properties(JDBC_RESOURCES + from + ".");
        complete(JDBC_RESOURCES + to + ".", attributes, properties, properties);
    }

    /**
     * Sets what a resources file cannot give, and checks the result.
     *
     * @param toSet those of the properties that may go on a command line, which a pool's never do
     */
    private void complete(
            String address, Map<String, String> attributes, Map<String, String> properties, Map<String, String> toSet)
            throws IOException, InterruptedException {
        PayaraDomain domain = asadmin.read();
        Map<String, String> present = domain.attributes(address);
        List<String> command = new ArrayList<>(List.of("set"));
        attributes.forEach((name, value) -> {
            if (!value.equals(present.get(name))) {
                command.add(address + name + "=" + value);
            }
        });
        toSet.forEach((name, value) -> command.add(address + "property." + name.replace(".", "\\.") + "=" + value));
        if (!present.isEmpty() && command.size() > 1) {
            asadmin.run(command.toArray(String[]::new));
            domain = asadmin.read();
        }
        if (!domain.attributes(address).equals(attributes)
                || !domain.properties(address).equals(properties)) {
            throw new IOException("Payara did not make a true copy at " + address + " The server's log may say why.");
        }
    }
}
