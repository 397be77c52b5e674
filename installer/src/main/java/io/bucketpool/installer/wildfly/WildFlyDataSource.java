package io.bucketpool.installer.wildfly;

import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.installer.adoption.FailoverUrls;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.SafeText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One of WildFly's own datasources, plain or XA, and the pool that equals it. */
final class WildFlyDataSource {
    private static final int DEFAULT_MAXIMUM = 20;
    private static final int DEFAULT_WAIT_MILLIS = 30_000;
    private static final int DEFAULT_RETRY_MILLIS = 5_000;
    private static final String DEFAULT_IDLE_MINUTES = "30";

    /** A realm only reads, and a message journal commits on threads of its own. */
    private static final Set<String> OUTSIDE_TRANSACTIONS = Set.of("elytron", "messaging-activemq");

    /** What these do, the pool cannot. Each counts unless it is false or 0. */
    private static final Map<String, String> REFUSED = Map.ofEntries(
            Map.entry("security-domain", "a pool has one user"),
            Map.entry("elytron-enabled", "a pool has one user"),
            Map.entry("authentication-context", "a pool has one user"),
            Map.entry("allow-multiple-users", "a pool has one user"),
            Map.entry("reauth-plugin-class-name", "a pool has one user"),
            Map.entry("url-selector-strategy-class-name", "the pool chooses among the URLs by itself"),
            Map.entry(
                    "connection-listener-class", "the pool would not call it when it lends or takes back a connection"),
            Map.entry("connectable", "the pool cannot be a commit markable resource"),
            Map.entry("recovery-security-domain", "recovery would log in as another user"),
            Map.entry("recovery-elytron-enabled", "recovery would log in as another user"),
            Map.entry("recovery-authentication-context", "recovery would log in as another user"));

    /** These are carried over, or the pool does their job unasked. */
    private static final Pattern COVERED =
            Pattern.compile("jndi-name|use-java-context|enabled|jta|use-ccm|statistics-enabled"
                    + "|driver-(name|class)|(xa-)?datasource-class|connection-url|url-(delimiter|property)|(connection|xa-datasource)-properties"
                    + "|user-name|password|credential-reference|recovery-(username|password|credential-reference)"
                    + "|(min|max)-pool-size|pool-(prefill|use-strict-min|fair)|blocking-timeout-wait-millis|idle-timeout-minutes|allocation-retry(-wait-millis)?"
                    + "|background-validation(-millis)?|validate-on-match|check-valid-connection-sql|valid-connection-checker-.*"
                    + "|new-connection-sql|transaction-isolation|flush-strategy|statistics"
                    + "|(set-tx-)?query-timeout|prepared-statements-cache-size|share-prepared-statements");

    private static final Pattern KNOWN_ERRORS =
            Pattern.compile("org\\.jboss\\.jca\\.adapters\\.jdbc\\.extensions\\.(postgres|mysql|novendor)\\..*");

    final String name;
    /** As it is written. */
    final ModelNode written;

    private final String kind;
    private final ModelNode server;
    /** The subsystems that can use only a datasource of the server's own. */
    private final Set<String> dependents;
    /** With the present values of its expressions. */
    private final ModelNode resolved;

    WildFlyDataSource(String nameOrJndiName, WildFlyModel model) {
        ModelNode resolvedSubsystem = model.datasources();
        List<String> known = new ArrayList<>();
        String[] found = null;
        for (String each : List.of("data-source", "xa-data-source")) {
            for (String candidate : resolvedSubsystem.get(each).names()) {
                known.add(candidate);
                // Once it is adopted, the JNDI name may be only the pool's.
                boolean byJndiName = Stream.of(resolvedSubsystem.get(each, candidate), model.entry(candidate))
                        .anyMatch(resource -> resource.holds(Set.of("jndi-name"), nameOrJndiName));
                if (candidate.equals(nameOrJndiName) || (byJndiName && found == null)) {
                    found = new String[] {each, candidate};
                }
            }
        }
        if (found == null) {
            throw new IllegalArgumentException("There is no datasource named " + SafeText.value(nameOrJndiName)
                    + ". This server has " + known + ".");
        }
        this.kind = found[0];
        this.name = found[1];
        this.server = model.server();
        this.dependents = model.usersOf(name);
        this.written = server.get("subsystem", "datasources", kind, name);
        this.resolved = resolvedSubsystem.get(kind, name);
    }

    private WildFlyDataSource(WildFlyDataSource same, ModelNode written, ModelNode resolved) {
        this.kind = same.kind;
        this.name = same.name;
        this.server = same.server;
        this.dependents = same.dependents;
        this.written = written;
        this.resolved = resolved;
    }

    /** As it would be with these attributes, such as those that it had before its {@link #retirement}. */
    WildFlyDataSource with(Map<String, String> asWritten, Map<String, String> asResolved) {
        return new WildFlyDataSource(this, written.with(asWritten), resolved.with(asResolved));
    }

    /** Whether a subsystem does its work in the applications' transactions, as a batch job stores its checkpoint. */
    boolean sharesTransactions() {
        return !OUTSIDE_TRANSACTIONS.containsAll(dependents)
                && !resolved.text("jta").equals("false");
    }

    String address() {
        return "/subsystem=datasources/" + kind + "=" + WildFlyScript.quote(name);
    }

    AdoptionPlan plan() {
        AdoptionPlan plan = new AdoptionPlan(name, resolved.text("jndi-name"));
        connect(plan);
        logIn(plan);
        size(plan);
        limitWaiting(plan);
        plan.idleTimeout(
                either(written.text("idle-timeout-minutes"), DEFAULT_IDLE_MINUTES),
                resolved.text("idle-timeout-minutes").equals("0"),
                "m");
        plan.set("connectSql", written.text("new-connection-sql"));
        plan.set("transactionIsolation", written.text("transaction-isolation"));
        plan.set("transactional", written.text("jta").equals("true") ? "" : written.text("jta"));
        limitStatements(plan);
        validate(plan);
        judgeOtherUsers(plan);
        judgeTheRest(plan);
        return plan;
    }

    /** The attributes that take the original out of the applications' way, with their new values. */
    Map<String, String> retirement() {
        if (dependents.isEmpty()) {
            return Map.of("enabled", "false");
        }
        Map<String, String> small = new TreeMap<>(Map.of(
                "jndi-name",
                "java:/bucketpool.kept/" + PoolNames.inWildFly(name),
                "min-pool-size",
                "0",
                "initial-pool-size",
                "0",
                "max-pool-size",
                String.valueOf(keptConnections())));
        if (!isXa()) {
            // A transaction takes only one resource that is not XA, and that will be the pool. No dependent shares it.
            small.put("jta", "false");
        }
        return small;
    }

    private boolean isXa() {
        return kind.startsWith("xa");
    }

    private void connect(AdoptionPlan plan) {
        String driverName = resolved.text("driver-name");
        ModelNode driver = server.get("subsystem", "datasources", "jdbc-driver", driverName);
        String classAttribute = isXa() ? "xa-datasource-class" : "datasource-class";
        String className = either(written.text(classAttribute), driver.text("driver-" + classAttribute + "-name"));
        Map<String, String> properties =
                new LinkedHashMap<>(written.values(isXa() ? "xa-datasource-properties" : "connection-properties"));
        String listed = isXa() ? either(resolved.text("url-property"), "URL") : "";
        properties.replaceAll((key, value) -> key.equalsIgnoreCase(listed)
                ? withoutFailover(
                        plan, value, resolved.values("xa-datasource-properties").getOrDefault(key, ""))
                : value);
        plan.connect(
                className,
                withoutFailover(plan, written.text("connection-url"), resolved.text("connection-url")),
                properties);
        if (isXa()) {
            plan.set("xaDataSourceClass", className);
        } else {
            plan.bypasses(written.text(classAttribute), "datasource-class");
            plan.set("driverClass", either(written.text("driver-class"), driver.text("driver-class-name")));
        }
        if (driver.isDefined()) {
            String slot = driver.text("module-slot");
            plan.set(
                    "driverModule",
                    driver.text("driver-module-name") + (slot.isEmpty() || slot.equals("main") ? "" : ":" + slot));
        } else {
            deployedDriver(driverName)
                    .ifPresentOrElse(
                            jar -> plan.set("driverModule", "deployment." + jar),
                            () -> plan.refuse("its driver " + driverName + " is neither a module nor a deployed jar"));
        }
    }

    /** Turns a list of URLs into the pool's nodes, and returns the one URL that stands for them. */
    private String withoutFailover(AdoptionPlan plan, String asWritten, String now) {
        String delimiter = resolved.text("url-delimiter");
        if (delimiter.isEmpty() || !now.contains(delimiter)) {
            return asWritten;
        }
        List<String> urls = FailoverUrls.split(asWritten, delimiter);
        if (urls.size() != FailoverUrls.split(now, delimiter).size() || urls.isEmpty()) {
            plan.refuse("an expression gives its whole list of failover URLs. Write the list out");
            return asWritten;
        }
        return urls.size() == 1 ? urls.get(0) : plan.failOver(urls);
    }

    /** A jar with several drivers names each by the jar, the class and the version. */
    private Optional<String> deployedDriver(String driverName) {
        ModelNode deployments = server.get("deployment");
        return deployments.names().stream()
                .map(deployment -> either(deployments.get(deployment).text("runtime-name"), deployment))
                .filter(jar -> jar.endsWith(".jar") && (driverName.equals(jar) || driverName.startsWith(jar + "_")))
                .findFirst();
    }

    private void logIn(AdoptionPlan plan) {
        plan.set("user", written.text("user-name"));
        ModelNode reference = written.get("credential-reference");
        plan.set("password", either(written.text("password"), reference.text("clear-text")));
        if (reference.get("alias").isDefined()) {
            plan.credentialReference(reference.text("store"), reference.text("alias"));
        }
        String recoverer = resolved.text("recovery-username");
        if (!recoverer.isEmpty() && !recoverer.equals(either(resolved.text("user-name"), userProperty()))) {
            plan.refuse("it has a recovery-username of its own, and the pool would recover as its usual user");
        }
    }

    private String userProperty() {
        Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        properties.putAll(resolved.values("xa-datasource-properties"));
        return properties.getOrDefault("user", "");
    }

    private void size(AdoptionPlan plan) {
        int most = number("max-pool-size", DEFAULT_MAXIMUM);
        String maximum = either(written.text("max-pool-size"), String.valueOf(most));
        if (!dependents.isEmpty()) {
            most -= keptConnections();
            maximum = String.valueOf(most);
            plan.note("The subsystems " + dependents + " can use only a datasource of the server's own. So " + name
                    + " stays for them, with " + keptConnections() + " of its connections and its own password.");
        }
        plan.size(maximum, most, number("min-pool-size", 0));
    }

    private int keptConnections() {
        return Math.max(2, number("max-pool-size", DEFAULT_MAXIMUM) / 10);
    }

    private void judgeOtherUsers(AdoptionPlan plan) {
        if (sharesTransactions() && !isXa()) {
            plan.refuse("the subsystems " + dependents + " can use only a datasource of the server's own, and without"
                    + " XA their work, such as a batch job's checkpoint, would no longer be committed together with the"
                    + " application's. Replace it with an xa-data-source, and adopt that");
        }
        ModelNode transactions = server.get("subsystem", "transactions");
        if (transactions.text("use-jdbc-store").equals("true")
                && transactions.text("jdbc-store-datasource").equals(written.text("jndi-name"))) {
            plan.refuse("the server keeps its transaction log there, and needs that before any adapter can start."
                    + " Give the log a datasource of its own");
        }
    }

    /** Each retry waits for the whole timeout again. */
    private void limitWaiting(AdoptionPlan plan) {
        long wait = number("blocking-timeout-wait-millis", DEFAULT_WAIT_MILLIS);
        int retries = number("allocation-retry", 0);
        long total = wait + retries * (wait + number("allocation-retry-wait-millis", DEFAULT_RETRY_MILLIS));
        plan.borrowTimeout(retries == 0 ? written.text("blocking-timeout-wait-millis") : String.valueOf(total), total);
    }

    private void validate(AdoptionPlan plan) {
        if (isOn("validate-on-match")) {
            plan.set("validateAfterIdleMillis", "0");
        }
        if (isOn("background-validation-millis") && isOn("background-validation")) {
            plan.set("keepaliveMillis", written.text("background-validation-millis"));
        }
        plan.set("validationSql", written.text("check-valid-connection-sql"));
        if (isOn("valid-connection-checker-class-name")) {
            plan.note("Connections are checked with "
                    + (isOn("check-valid-connection-sql") ? "validationSql" : "Connection.isValid")
                    + ", in place of valid-connection-checker-class-name.");
        }
    }

    private void limitStatements(AdoptionPlan plan) {
        if (isOn("query-timeout")) {
            plan.setTime("queryTimeoutMillis", written.text("query-timeout"), "s");
        }
        if (isOn("set-tx-query-timeout")) {
            plan.note("A statement is cancelled when its transaction times out, in place of set-tx-query-timeout.");
        }
        if (isOn("prepared-statements-cache-size")) {
            plan.cacheStatements(number("prepared-statements-cache-size", 0));
        }
    }

    private void judgeTheRest(AdoptionPlan plan) {
        if (resolved.text("enabled").equals("false")) {
            plan.refuse("it is disabled");
        }
        for (String attribute : written.names()) {
            boolean covered = COVERED.matcher(attribute).matches()
                    || KNOWN_ERRORS.matcher(resolved.text(attribute)).matches();
            if (isOn(attribute) && REFUSED.containsKey(attribute)) {
                plan.refuse("it has " + attribute + ", and " + REFUSED.get(attribute));
            } else if (isOn(attribute) && !covered) {
                plan.lacks(attribute);
            }
        }
    }

    private boolean isOn(String attribute) {
        return !Set.of("", "false", "0").contains(resolved.text(attribute));
    }

    private int number(String attribute, int otherwise) {
        String value = resolved.text(attribute).strip();
        if (!value.matches("[0-9]{0,9}")) {
            throw Refusal.of(attribute, value, "the server does not say what number that is");
        }
        return value.isEmpty() ? otherwise : Integer.parseInt(value);
    }

    private static String either(String first, String second) {
        return first.isEmpty() ? second : first;
    }
}
