package io.bucketpool.rar.install;

import static java.util.stream.Collectors.joining;

import io.bucketpool.internal.settings.Sizes;
import io.bucketpool.internal.text.Shown;
import io.bucketpool.jdbc.internal.connect.NodeList;
import io.bucketpool.jdbc.internal.connect.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialect;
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
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The pool that would stand in for a server's own datasource, what it would lack, and what forbids the change. */
final class Takeover {
    /** The longest time that a setting takes. The servers write "no limit" as 0. */
    static final String FOR_EVER = "87600h";

    private static final Pattern DEFAULT_IN_EXPRESSION = Pattern.compile(":.*(?=}$)");

    private final Map<String, String> settings = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();
    private final Set<String> refusals = new LinkedHashSet<>();
    private final String name;
    private final String jndiName;
    private final Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    private int nodes;

    Takeover(String name, String jndiName) {
        this.name = name;
        this.jndiName = jndiName;
        settings.put("poolName", name);
    }

    /** An empty value leaves the setting as it is. */
    void set(String setting, String value) {
        if (!value.isEmpty()) {
            settings.put(setting, value);
        }
    }

    /** Sets a time that the server counts in another unit. The number may be an expression. */
    void setTime(String setting, String number, String unit) {
        set(setting, number.isEmpty() ? "" : number + unit);
    }

    /** For a time of which 0 means no limit to the server. */
    void setLimit(String setting, String number, String unit) {
        if (number.equals("0")) {
            set(setting, FOR_EVER);
        } else {
            setTime(setting, number, unit);
        }
    }

    void borrowTimeout(String millis) {
        setLimit("borrowTimeoutMillis", millis, "");
        // It would follow the borrow timeout, and a silent database would then hold a connect for ever.
        set("connectTimeoutMillis", millis.equals("0") ? "30s" : "");
    }

    void note(String text) {
        notes.add(text);
    }

    void lacks(String attribute) {
        note(attribute + " has no equal, and is left out.");
    }

    void refuse(String reason) {
        refusals.add(reason);
    }

    /**
     * Takes the URL, the credentials and the driver's properties from those of its data source class.
     *
     * @param url the one to use if the properties name no database, or empty
     */
    void connect(String className, String url, Map<String, String> given) {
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
        if (nodes > 0 && !Dialect.ofUrl(settings.getOrDefault("url", "")).knowsRoles()) {
            refuse("it has failover URLs, and the pool can find the primary only of PostgreSQL, MariaDB and MySQL");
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
    String failOver(List<String> urls) {
        Optional<FailoverUrls> list = FailoverUrls.of(urls);
        if (list.isEmpty()) {
            refuse("its failover URLs differ in more than the host, the port and the database");
            return urls.get(0);
        }
        nodes = urls.size();
        set("nodes", String.join(", ", list.get().nodes()));
        set("nodeRole", "primary");
        note("The pool uses the first of the failover URLs that is writable, and follows a promotion.");
        return NodeList.CHOOSES_A_SERVER.matcher(list.get().template()).replaceAll("");
    }

    /** Turns the driver's own cache on, unless the user has configured that. Call it after {@link #connect}. */
    void cacheStatements(int size) {
        String url = settings.getOrDefault("url", "");
        Map<String, String> cache = new TreeMap<>(Dialect.ofUrl(url).statementCache(size));
        if (cache.isEmpty()) {
            note("Statements are cached only as this driver does by itself, in place of the cache of " + size + ".");
        }
        cache.keySet().removeIf(name -> url.toLowerCase(Locale.ROOT).contains(name.toLowerCase(Locale.ROOT)));
        cache.forEach(properties::putIfAbsent);
        set("driverProperties", driverProperties(properties));
    }

    /** For a datasource that is not XA, and takes its connections from a class that the pool will not use. */
    void bypasses(String dataSourceClass) {
        if (!dataSourceClass.isEmpty()) {
            note("Connections come from the JDBC driver, in place of " + dataSourceClass + ".");
        }
    }

    /** A reference takes the place of any password among the properties. */
    void credentialReference(String store, String alias) {
        settings.remove("password");
        set("credentialReference", store + "/" + alias);
    }

    /**
     * Sets the sizes, with the old maximum as a hard limit. Call it after any {@code xaDataSourceClass} is set.
     *
     * @param maximum as it is written, which may be an expression
     * @param most its present value
     */
    void size(String maximum, int most, int least) {
        Sizes sizes = Sizes.of(most, least);
        int bucket = sizes.bucketSize();
        int minBuckets = sizes.minBuckets();
        set("bucketSize", String.valueOf(bucket));
        set("maxPoolSize", maximum);
        set("connectionLimit", maximum);
        set("minBuckets", String.valueOf(minBuckets));
        if (least > 0 && least != minBuckets * bucket && least < most) {
            note("The minimum of " + least + " becomes " + Math.min(most, minBuckets * bucket) + ", in whole buckets.");
        }
        boolean xa = settings.containsKey("xaDataSourceClass");
        int kept = nodes + (xa ? 1 : 0);
        String uses = nodes == 0 ? "recovery" : xa ? "recovery and watching the nodes" : "watching the nodes";
        if (most <= kept) {
            refuse("its maximum leaves no connection to lend"
                    + (kept == 0 ? "" : ", since the pool keeps " + kept + " for " + uses));
        } else if (kept > 0) {
            note((kept == 1 ? "One" : kept) + " of the " + most + " connections " + (kept == 1 ? "is" : "are")
                    + " kept for " + uses + ", so " + (most - kept) + " can be lent.");
        }
    }

    /** The pool's file, with the notes as comments and without its secrets. */
    String describe() {
        List<String> lines = new ArrayList<>(List.of("jndiName=" + escape(jndiName)));
        settings.forEach((setting, value) -> lines.add(
                switch (setting) {
                    case "password" -> describePassword(value);
                    case "url" -> "url=" + escape(new Secrets(value, Map.of(), null).scrub(value));
                    case "driverProperties" -> "driverProperties=" + escape(shownProperties());
                    default -> setting + "=" + escape(value);
                }));
        notes.forEach(note -> lines.add("# " + Shown.message(note)));
        return String.join("\n", lines) + "\n";
    }

    /** Throws, with every reason, if the change is refused. */
    PoolFile pool() {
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
        return entries.entrySet().stream().map(this::entry).collect(joining(";"));
    }

    private String entry(Map.Entry<String, String> property) {
        String value = property.getValue();
        if (value.lines().count() > 1 || !value.equals(value.strip())) {
            refuse("its property " + property.getKey()
                    + " has a line break or outer spaces, which driverProperties cannot hold");
        }
        // The space keeps a last backslash from escaping the separator.
        return property.getKey() + "=" + value.replace(";", "\\;") + (value.endsWith("\\") ? " " : "");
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
