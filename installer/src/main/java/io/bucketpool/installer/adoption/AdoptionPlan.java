package io.bucketpool.installer.adoption;

import static java.util.stream.Collectors.joining;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.connect.DriverProperties;
import io.bucketpool.jdbc.internal.connect.NodeList;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pool that would stand in for a server's own datasource, what it would lack, and what forbids the change. */
public final class AdoptionPlan {
    /** The longest time that a setting takes. */
    private static final String FOR_EVER = "87600h";

    /** A shorter wait is a way to say "fail at once", and leaves no time to open a connection. */
    private static final long SHORTEST_WAIT_MILLIS = 100;

    private static final long CONNECT_MILLIS = 30_000;

    /** The packages of the drivers' own data source classes, where the URL does not tell. */
    private static final Pattern DRIVERS_OWN =
            Pattern.compile("(org\\.(postgresql|mariadb|h2)|com\\.(mysql|microsoft|ibm|informix|sybase)|oracle)\\..*");

    private static final Pattern ASKS_FOR_REPLICA = Pattern.compile("(?i)(prefer)?(secondary|slave)");

    private static final Pattern DEFAULT_IN_EXPRESSION = Pattern.compile(":.*(?=}$)");

    public final String jndiName;

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<String> refusals = new LinkedHashSet<>();
    private final String name;
    private final Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private int nodes;

    public AdoptionPlan(String name, String jndiName) {
        this.name = name;
        this.jndiName = jndiName;
        settings.put("poolName", name);
    }

    /** An empty value leaves the setting as it is. */
    public void set(String setting, String value) {
        if (!value.isEmpty()) {
            settings.put(setting, value);
        }
    }

    /** Sets a time that the server counts in another unit. The number may be an expression. */
    public void setTime(String setting, String number, String unit) {
        set(setting, number.isEmpty() ? "" : number + unit);
    }

    /**
     * Sets how long an idle connection is kept.
     *
     * @param never whether the number is 0 now, with which both servers keep idle connections for ever
     */
    public void idleTimeout(String number, boolean never, String unit) {
        setTime("reclaimDelayMillis", never ? FOR_EVER : number, never ? "" : unit);
    }

    /**
     * Sets how long a borrower waits. A server's pool counts only the wait for another borrower, and never cuts a connect short.
     *
     * @param written which may be an expression, or empty for our default
     * @param millis its present value
     */
    public void borrowTimeout(String written, long millis) {
        boolean atOnce = millis < SHORTEST_WAIT_MILLIS;
        set("borrowTimeoutMillis", atOnce && !written.contains("${") ? "0" : written);
        set("connectTimeoutMillis", millis < CONNECT_MILLIS ? "30s" : "");
        set("failFast", atOnce && nodes == 0 ? "true" : "");
        if (atOnce && millis > 0) {
            note("The wait of " + millis + " ms becomes none: a borrow fails at once if every connection is lent.");
        }
    }

    /** The wait is for other borrowers. A database that is down or silent must not hold a thread for ever. */
    public void waitForEver() {
        set("borrowTimeoutMillis", FOR_EVER);
        set("connectTimeoutMillis", "30s");
        set("failFast", "true");
    }

    public void note(String text) {
        notes.add(text);
    }

    public void lacks(String attribute) {
        note(attribute + " has no equal, and is left out.");
    }

    public void refuse(String reason) {
        refusals.add(reason);
    }

    /**
     * Takes the URL, the credentials and the driver's properties from those of its data source class.
     *
     * @param url the one to use if the properties name no database, or empty
     */
    public void connect(String className, String url, Map<String, String> given) {
        given.forEach((key, value) -> {
            if (!value.isEmpty()
                    && !properties.computeIfAbsent(key, absent -> value).equals(value)) {
                refuse("it has the property " + key + " twice, in different cases and with different values");
            }
        });
        boolean named = Stream.of("url", "serverName", "databaseName").anyMatch(properties::containsKey);
        try {
            set(
                    "url",
                    url.isEmpty() || (named && !className.isEmpty()) ? DriverUrl.takeFrom(properties, className) : url);
        } catch (IllegalArgumentException e) {
            refuse(String.valueOf(e.getMessage()));
        }
        if (nodes > 0 && !Dialects.ofUrl(settings.getOrDefault("url", "")).knowsRoles()) {
            refuse("it has failover URLs, and the pool can find the primary only of PostgreSQL, MariaDB and MySQL");
        }
        if (nodes > 0) {
            chooseRole();
        }
        for (String credential : List.of("user", "password")) {
            set(credential, Objects.toString(properties.remove(credential), ""));
        }
        if (properties.containsKey("connectionProperties")
                || !properties.getOrDefault("networkProtocol", "tcp").equalsIgnoreCase("tcp")) {
            refuse(
                    "it has connectionProperties or a networkProtocol, which only its data source class understands. Put them in its URL");
        }
        set("driverProperties", driverProperties(properties));
    }

    /** Sets the nodes, and returns what to {@link #connect} with in place of these URLs. */
    public String failOver(List<String> urls) {
        Optional<FailoverUrls> list = FailoverUrls.of(urls);
        if (list.isEmpty()) {
            refuse("its failover URLs differ in more than the host, the port and the database");
            return urls.get(0);
        }
        nodes = urls.size();
        set("nodes", String.join(", ", list.get().nodes()));
        return list.get().template();
    }

    /** Under nodes, the pool chooses the server in the driver's place. */
    private void chooseRole() {
        Matcher inUrl = NodeList.CHOOSES_A_SERVER.matcher(settings.getOrDefault("url", ""));
        String property = Objects.toString(properties.remove("targetServerType"), "");
        String wanted = inUrl.find() ? inUrl.group().replaceAll(".*=|&", "") : property;
        set("url", inUrl.replaceAll(""));
        if (wanted.contains("${")) {
            refuse("an expression gives the targetServerType of its failover URLs. Write the value out");
        } else if (ASKS_FOR_REPLICA.matcher(wanted).matches()) {
            set("nodeRole", "replica");
            note("The pool uses every sound replica among the failover URLs, or the primary while there is none.");
        } else {
            set("nodeRole", "primary");
            note(
                    "The pool uses the true primary among the failover URLs, whatever their order, and follows a promotion.");
        }
    }

    /** Turns the driver's own cache on, unless the user has configured that. Call it after {@link #connect}. */
    public void cacheStatements(int size) {
        String url = settings.getOrDefault("url", "");
        Map<String, String> cache = new TreeMap<>(Dialects.ofUrl(url).statementCache(size));
        if (cache.isEmpty()) {
            note("Statements are cached only as this driver does by itself, in place of the cache of " + size + ".");
        }
        cache.keySet().removeIf(name -> url.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT)));
        cache.forEach(properties::putIfAbsent);
        set("driverProperties", driverProperties(properties));
    }

    /**
     * For a datasource that is not XA, and takes its connections from a class that the pool will not use. One that is not the
     * driver's own may choose the database, the login or the session. Call it after {@link #connect}.
     */
    public void bypasses(String dataSourceClass, String attribute) {
        String[] url = settings.getOrDefault("url", "").split(":", 3);
        if (DRIVERS_OWN.matcher(dataSourceClass).matches()
                || (url.length > 1 && List.of(dataSourceClass.split("\\.", -1)).contains(url[1]))) {
            note("Connections come from the JDBC driver, in place of " + dataSourceClass + ".");
        } else if (!dataSourceClass.isEmpty()) {
            refuse("its " + attribute + " " + dataSourceClass + " is not known as the driver's own, and the pool would"
                    + " connect without it. If the driver alone will do, name its java.sql.Driver instead");
        }
    }

    /** A reference takes the place of any password among the properties. */
    public void credentialReference(String store, String alias) {
        settings.remove("password");
        set("credentialReference", store + "/" + alias);
    }

    /**
     * Sets the sizes, so that as many can be lent as before, with a hard limit. Call it after any {@code xaDataSourceClass} is
     * set.
     *
     * @param maximum as it is written, which may be an expression
     * @param most its present value
     */
    public void size(String maximum, int most, int least) {
        int bucket = PoolSettings.defaults().count(Setting.BUCKET_SIZE);
        int minBuckets = (Math.min(least, most) + bucket - 1) / bucket;
        int open = Math.min(most, minBuckets * bucket);
        if (open > least) {
            note("The minimum of " + least + " becomes " + open + ", in whole buckets.");
        }
        boolean xa = settings.containsKey("xaDataSourceClass");
        int kept = nodes + (xa ? 1 : 0);
        // Nothing can be added to an expression, and a number would no longer follow it.
        String limit = !maximum.contains("${") ? String.valueOf(most + kept) : kept == 0 ? maximum : "";
        set("maxPoolSize", maximum);
        set("connectionLimit", limit);
        set("minBuckets", String.valueOf(minBuckets));
        if (most < 1) {
            refuse("its maximum leaves no connection to lend");
        } else if (kept > 0) {
            note("Beside the " + most + " that it can lend, the pool may open " + kept + " for "
                    + (nodes == 0 ? "recovery" : xa ? "recovery and watching the nodes" : "watching the nodes") + ".");
        }
    }

    /** Whether or not the change is refused. */
    public Map<String, String> settings() {
        return new TreeMap<>(settings);
    }

    /** The pool's file, with the notes as comments and without its secrets. */
    public String describe() {
        List<String> lines = new ArrayList<>(List.of("jndiName=" + escape(jndiName)));
        settings.forEach((setting, value) -> lines.add(
                switch (setting) {
                    case "password" -> describePassword(value);
                    case "url" -> "url=" + escape(new Secrets(value, Map.of(), null).scrub(value));
                    case "driverProperties" -> "driverProperties=" + escape(shownProperties());
                    default -> setting + "=" + escape(value);
                }));
        notes.forEach(note -> lines.add("# " + SafeText.message(note)));
        return String.join("\n", lines) + "\n";
    }

    /** Throws, with every reason, if the change is refused. */
    public PoolFile pool() {
        if (!refusals.isEmpty()) {
            throw new IllegalArgumentException(refusals.stream()
                    .map(reason -> "  - " + reason + ".")
                    .collect(joining("\n", name + " cannot be adopted, and nothing was changed:\n", "")));
        }
        return PoolFile.of(name, jndiName, settings);
    }

    private String shownProperties() {
        Map<String, String> shown = new TreeMap<>(properties);
        shown.replaceAll((key, value) -> new Secrets(";" + value, Map.of(key, value), null).scrub(value));
        return driverProperties(shown);
    }

    private String driverProperties(Map<String, String> entries) {
        entries.forEach((key, value) -> {
            // The server would put the expression's value between the quotes, with nothing in it escaped.
            if (value.contains("${") && DriverProperties.needsQuotes(value)) {
                refuse("its property " + key + " has an expression beside a line break or outer spaces");
            }
        });
        try {
            return DriverProperties.format(entries);
        } catch (IllegalArgumentException oddName) {
            refuse(String.valueOf(oddName.getMessage()));
            return "";
        }
    }

    private static String describePassword(String value) {
        if (!value.matches("\\$\\{[^{}]*}")) {
            return "# password is carried over, and not shown.";
        }
        boolean encrypted = value.matches("\\$\\{\\w+::.*");
        return "password="
                + escape(
                        encrypted ? value : DEFAULT_IN_EXPRESSION.matcher(value).replaceFirst(":****"));
    }

    /** As a properties file has it. */
    private static String escape(String value) {
        return Pattern.compile("[\\p{Cc}\\p{Cf}]")
                .matcher(value.replace("\\", "\\\\"))
                .replaceAll(odd ->
                        odd.group().chars().mapToObj("\\\\u%04X"::formatted).collect(joining()));
    }
}
