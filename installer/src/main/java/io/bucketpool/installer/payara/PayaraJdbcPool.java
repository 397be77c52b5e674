package io.bucketpool.installer.payara;

import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.internal.text.Refusal;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** One of Payara's own JDBC connection pools, and the pool that equals it. */
record PayaraJdbcPool(String name, Map<String, String> attributes, Map<String, String> properties) {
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
        String address = PayaraDomain.JDBC_POOLS + name + ".";
        return new PayaraJdbcPool(name, domain.attributes(address), domain.properties(address));
    }

    AdoptionPlan plan(String jndiName) {
        AdoptionPlan plan = new AdoptionPlan(name, jndiName);
        connect(plan);
        plan.size(text("max-pool-size"), number("max-pool-size"), number("steady-pool-size"));
        limitWaiting(plan);
        plan.idleTimeout(text("idle-timeout-in-seconds"), isZero(plan, "idle-timeout-in-seconds"), "s");
        plan.set("connectSql", text("init-sql"));
        plan.set("transactionIsolation", text("transaction-isolation-level"));
        carryTime(plan, "leakThresholdMillis", "connection-leak-timeout-in-seconds");
        if (isOn("connection-leak-reclaim")) {
            carryTime(plan, "leakAbortMillis", "connection-leak-timeout-in-seconds");
        }
        carryTime(plan, "queryTimeoutMillis", "statement-timeout-in-seconds");
        carryTime(plan, "slowQueryMillis", "slow-query-threshold-in-seconds");
        if (isOn("statement-cache-size")) {
            plan.cacheStatements(number("statement-cache-size"));
        }
        if (isOn("is-connection-validation-required")) {
            validate(plan);
        }
        judgeTheRest(plan);
        return plan;
    }

    private void limitWaiting(AdoptionPlan plan) {
        String wait = text("max-wait-time-in-millis");
        if (isZero(plan, "max-wait-time-in-millis")) {
            plan.waitForEver();
        } else if (!wait.isEmpty()) {
            plan.borrowTimeout(wait, wait.contains("${") ? UNKNOWN_WAIT_MILLIS : Long.parseLong(wait));
        }
    }

    /** For a time of which 0 means no limit to Payara, and no wait to the pool. An expression cannot carry that over. */
    private boolean isZero(AdoptionPlan plan, String attribute) {
        String value = text(attribute);
        if (value.matches("\\$\\{.*:0}")) {
            plan.refuse("its " + attribute + " is an expression that may be 0, which is for ever to Payara and no time"
                    + " at all to the pool. Write the number out");
        } else if (value.contains("${")) {
            plan.note("Keep " + value + " above 0, which is for ever to Payara and no time at all to the pool.");
        }
        return value.matches("0+|-[0-9]+");
    }

    private void carryTime(AdoptionPlan plan, String setting, String attribute) {
        if (isOn(attribute)) {
            plan.setTime(setting, text(attribute), "s");
        }
    }

    private void validate(AdoptionPlan plan) {
        plan.setTime("validateAfterIdleMillis", text("validate-atmost-once-period-in-seconds"), "s");
        if (text("connection-validation-method").equals("table") && isOn("validation-table-name")) {
            plan.set("validationSql", "SELECT COUNT(*) FROM " + text("validation-table-name"));
        } else {
            plan.note("Connections are checked with Connection.isValid, in place of connection-validation-method.");
        }
    }

    private void connect(AdoptionPlan plan) {
        boolean byDriver = text("res-type").equals("java.sql.Driver")
                || text("datasource-classname").isEmpty();
        String className = text(byDriver ? "driver-classname" : "datasource-classname");
        Map<String, String> forDriver = new TreeMap<>(properties);
        properties.keySet().stream().filter(PAYARAS_OWN.asMatchPredicate()).forEach(own -> {
            forDriver.remove(own);
            plan.lacks("The property " + own);
        });
        forDriver.keySet().removeIf("driverClass"::equalsIgnoreCase);
        plan.connect(className, "", forDriver);
        plan.set("driverClass", byDriver ? className : "");
        if (isOn("non-transactional-connections")) {
            plan.set("transactional", "false");
        }
        if (text("res-type").equals("javax.sql.XADataSource") && !isOn("non-transactional-connections")) {
            plan.set("xaDataSourceClass", className);
        } else if (!byDriver) {
            plan.bypasses(className, "datasource-classname");
        }
    }

    private void judgeTheRest(AdoptionPlan plan) {
        if (!isOn("wrap-jdbc-objects")) {
            plan.refuse("it has wrap-jdbc-objects=false, so applications may cast statements to the driver's classes");
        }
        if (text("non-transactional-connections").contains("${")) {
            plan.refuse("its non-transactional-connections is an expression, and only the server knows its value");
        }
        if (!isOn("pooling")) {
            plan.refuse("it has pooling=false, so applications may count on a new session each time");
        }
        for (String attribute : attributes.keySet()) {
            if (isOn(attribute) && REFUSED.containsKey(attribute)) {
                plan.refuse("it has " + attribute + ", and " + REFUSED.get(attribute));
            } else if (isOn(attribute) && !COVERED.matcher(attribute).matches()) {
                plan.lacks(attribute);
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
