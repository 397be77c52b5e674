package io.bucketpool.installer.payara;

import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.internal.text.Refusal;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** One of Payara's own JDBC connection pools, and the pool that equals it. */
record PayaraJdbcPool(String name, Map<String, String> attributes, Map<String, String> properties) {
    static final String POOLS = "resources.jdbc-connection-pool.";

    /** These are carried over, or the pool does their job unasked, or they only steer Payara's own pool. */
    private static final Pattern COVERED = Pattern.compile(
            "name|description|object-type|deployment-order|res-type"
                    + "|(datasource|driver)-classname|(steady|max)-pool-size|pool-resize-quantity|max-wait-time-in-millis"
                    + "|idle-timeout-in-seconds|init-sql|transaction-isolation-level|is-isolation-level-guaranteed"
                    + "|is-connection-validation-required|connection-validation-method|validation-(table-name|classname)"
                    + "|validate-atmost-once-period-in-seconds|fail-all-connections|connection-leak-timeout-in-seconds"
                    + "|connection-creation-retry-.*|match-connections|pooling|wrap-jdbc-objects|allow-non-component-callers"
                    + "|non-transactional-connections|statement-(timeout-in-seconds|cache-size)|connection-leak-reclaim|slow-query-threshold-in-seconds");

    /** An expression may hide a short wait, which must not cut connects short. */
    private static final long UNKNOWN_WAIT_MILLIS = 1_000;

    /** What these do, the pool cannot. Each counts unless it is off. */
    private static final Map<String, String> REFUSED = Map.of(
            "lazy-connection-enlistment",
            "a connection that was taken before a transaction would no longer join it",
            "lazy-connection-association",
            "a connection that was taken before a transaction would no longer join it",
            "sql-trace-listeners",
            "the pool would not tell them of any statement");

    private static final Set<String> OFF =
            Set.of("", "false", "0", "-1", "0.0", "-1.0", "fish.payara.jdbc.SilentSqlTraceListener");

    /** Payara reads these properties itself, and the driver never sees them. */
    private static final Pattern PAYARAS_OWN =
            Pattern.compile("(?i)fish\\.payara\\..*|org\\.glassfish\\..*|JDBC30DataSource"
                    + "|dynamic-reconfiguration-wait-timeout-in-seconds|number-of-top-queries-to-report"
                    + "|time-to-keep-queries-in-minutes|prefer-?validate-?over-?recreate");

    static PayaraJdbcPool in(PayaraDomain domain, String name) {
        return new PayaraJdbcPool(name, domain.attributes(POOLS + name + "."), domain.properties(POOLS + name + "."));
    }

    AdoptionPlan takeover(String jndiName) {
        AdoptionPlan pool = new AdoptionPlan(name, jndiName);
        connect(pool);
        pool.size(text("max-pool-size"), number("max-pool-size"), number("steady-pool-size"));
        limitWaiting(pool);
        pool.idleTimeout(text("idle-timeout-in-seconds"), isZero(pool, "idle-timeout-in-seconds"), "s");
        pool.set("connectSql", text("init-sql"));
        pool.set("transactionIsolation", text("transaction-isolation-level"));
        carryTime(pool, "leakThresholdMillis", "connection-leak-timeout-in-seconds");
        if (isOn("connection-leak-reclaim")) {
            carryTime(pool, "leakAbortMillis", "connection-leak-timeout-in-seconds");
        }
        carryTime(pool, "queryTimeoutMillis", "statement-timeout-in-seconds");
        carryTime(pool, "slowQueryMillis", "slow-query-threshold-in-seconds");
        if (isOn("statement-cache-size")) {
            pool.cacheStatements(number("statement-cache-size"));
        }
        if (isOn("is-connection-validation-required")) {
            validate(pool);
        }
        judgeTheRest(pool);
        return pool;
    }

    private void limitWaiting(AdoptionPlan pool) {
        String wait = text("max-wait-time-in-millis");
        if (isZero(pool, "max-wait-time-in-millis")) {
            pool.waitForEver();
        } else if (!wait.isEmpty()) {
            pool.borrowTimeout(wait, wait.contains("${") ? UNKNOWN_WAIT_MILLIS : Long.parseLong(wait));
        }
    }

    /** For a time of which 0 means no limit to Payara, and no wait to the pool. An expression cannot carry that over. */
    private boolean isZero(AdoptionPlan pool, String attribute) {
        String value = text(attribute);
        if (value.matches("\\$\\{.*:0}")) {
            pool.refuse("its " + attribute + " is an expression that may be 0, which is for ever to Payara and no time"
                    + " at all to the pool. Write the number out");
        } else if (value.contains("${")) {
            pool.note("Keep " + value + " above 0, which is for ever to Payara and no time at all to the pool.");
        }
        return value.matches("0+|-[0-9]+");
    }

    private void carryTime(AdoptionPlan pool, String setting, String attribute) {
        if (isOn(attribute)) {
            pool.setTime(setting, text(attribute), "s");
        }
    }

    private void validate(AdoptionPlan pool) {
        pool.setTime("validateAfterIdleMillis", text("validate-atmost-once-period-in-seconds"), "s");
        if (text("connection-validation-method").equals("table") && isOn("validation-table-name")) {
            pool.set("validationSql", "SELECT COUNT(*) FROM " + text("validation-table-name"));
        } else {
            pool.note("Connections are checked with Connection.isValid, in place of connection-validation-method.");
        }
    }

    private void connect(AdoptionPlan pool) {
        boolean byDriver = text("res-type").equals("java.sql.Driver")
                || text("datasource-classname").isEmpty();
        String className = text(byDriver ? "driver-classname" : "datasource-classname");
        Map<String, String> forDriver = new TreeMap<>(properties);
        properties.keySet().stream().filter(PAYARAS_OWN.asMatchPredicate()).forEach(own -> {
            forDriver.remove(own);
            pool.lacks("The property " + own);
        });
        forDriver.keySet().removeIf("driverClass"::equalsIgnoreCase);
        pool.connect(className, "", forDriver);
        pool.set("driverClass", byDriver ? className : "");
        if (isOn("non-transactional-connections")) {
            pool.set("transactional", "false");
        }
        if (text("res-type").equals("javax.sql.XADataSource") && !isOn("non-transactional-connections")) {
            pool.set("xaDataSourceClass", className);
        } else if (!byDriver) {
            pool.bypasses(className, "datasource-classname");
        }
    }

    private void judgeTheRest(AdoptionPlan pool) {
        if (!isOn("wrap-jdbc-objects")) {
            pool.refuse("it has wrap-jdbc-objects=false, so applications may cast statements to the driver's classes");
        }
        if (text("non-transactional-connections").contains("${")) {
            pool.refuse("its non-transactional-connections is an expression, and only the server knows its value");
        }
        if (!isOn("pooling")) {
            pool.refuse("it has pooling=false, so applications may count on a new session each time");
        }
        for (String attribute : attributes.keySet()) {
            if (isOn(attribute) && REFUSED.containsKey(attribute)) {
                pool.refuse("it has " + attribute + ", and " + REFUSED.get(attribute));
            } else if (isOn(attribute) && !COVERED.matcher(attribute).matches()) {
                pool.lacks(attribute);
            }
        }
    }

    private String text(String attribute) {
        return attributes.getOrDefault(attribute, "");
    }

    private boolean isOn(String attribute) {
        return !OFF.contains(text(attribute));
    }

    /** Of an expression, only the default is known here. */
    private int number(String attribute) {
        String value = text(attribute).replaceFirst("^\\$\\{.*:([0-9]+)}$", "$1");
        if (!value.matches("[0-9]{1,9}")) {
            throw Refusal.of(
                    attribute, value, "only the server knows what number that is; give the expression a default");
        }
        return Integer.parseInt(value);
    }

    /** Leaves out the properties, which hold secrets. */
    @Override
    public String toString() {
        return name;
    }
}
