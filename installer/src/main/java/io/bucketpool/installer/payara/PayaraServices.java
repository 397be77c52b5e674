package io.bucketpool.installer.payara;

import io.bucketpool.installer.adoption.AdoptionPlan;
import java.util.List;
import java.util.Map;

/**
 * The parts of a domain's own server that use JDBC resources themselves.
 *
 * @param configuration the server's, by dotted name
 */
record PayaraServices(Map<String, String> configuration) {
    private static final String REALMS = "security-service.auth-realm.";

    static PayaraServices of(PayaraDomain domain) {
        return new PayaraServices(domain.under("configs.config.server-config."));
    }

    void judge(String jndiName, AdoptionPlan plan) {
        if (jndiName.equals(configuration.getOrDefault(
                        "ejb-container.ejb-timer-service.timer-datasource", "jdbc/__TimerPool"))
                || jndiName.equals(configuration.get("transaction-service.property.db-logging-resource"))) {
            plan.refuse("the server's timers or its transaction log use it, and cannot be stopped for the change");
        }
        for (String key : keysOf(List.of(jndiName))) {
            if (key.startsWith(REALMS) && configuration.containsKey(key.replaceFirst("datasource-jndi$", "db-user"))) {
                plan.refuse("a realm logs in to it with a db-user of its own, and a pool has one user");
            }
        }
    }

    /**
     * The settings of those that keep the data source they first found until the server stops, as the batch runtime does. A realm
     * looks it up each time.
     */
    List<String> holding(List<String> jndiNames) {
        return keysOf(jndiNames).stream().filter(key -> !key.startsWith(REALMS)).toList();
    }

    private List<String> keysOf(List<String> jndiNames) {
        return configuration.keySet().stream()
                .filter(key -> jndiNames.contains(configuration.get(key)))
                .toList();
    }

    /** The configuration may hold secrets. */
    @Override
    public String toString() {
        return "Payara's services";
    }
}
