package io.bucketpool.jdbc.internal.connect;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.Shown;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting of one JDBC pool, checked as far as that is possible without its driver. */
public final class JdbcSettings {
    /** The settings that cannot change while the pool runs. */
    public static final List<String> FIXED_NAMES = List.of(
            "poolName",
            "url",
            "user",
            "password",
            "passwordFile",
            "driverPath",
            "driverClass",
            "xaDataSourceClass",
            "driverProperties",
            "autoCommit",
            "transactionIsolation",
            "readOnly",
            "schema",
            "connectSql",
            "returnSql");

    /** Where connections come from. */
    public record Source(
            String url,
            @Nullable Path driverPath,
            @Nullable String driverClass,
            @Nullable String xaDataSourceClass,
            Map<String, String> driverProperties) {
        /** Only for the drivers whose URLs are known well enough to be edited. */
        public String urlWithoutCredentials() {
            return url.startsWith("jdbc:postgresql:") || url.startsWith("jdbc:mariadb:")
                    ? url.replaceAll("(?<=[?&])(?:user|password)=[^&]*&?", "")
                    : url;
        }

        @Override
        public String toString() {
            return "url=" + new Secrets(url, driverProperties, null).scrub(url) + ", driverProperties="
                    + driverProperties.keySet();
        }
    }

    /** How connections are lent. Null leaves a matter to the driver. */
    public record Defaults(
            @Nullable Boolean autoCommit,
            @Nullable Integer isolation,
            @Nullable Boolean readOnly,
            @Nullable String schema,
            @Nullable String connectSql,
            @Nullable String returnSql) {}

    private final String poolName;
    private final Source source;
    private final Credentials credentials;
    private final Defaults defaults;
    private final PoolSettings live;

    private JdbcSettings(Map<String, String> given) {
        Map<String, String> rest = new LinkedHashMap<>(given);
        rest.keySet().removeAll(FIXED_NAMES);
        // First, so that a mistyped "url" is reported as a typo and not as missing.
        live = PoolSettings.defaults().with(rest, Set.copyOf(FIXED_NAMES));
        poolName = PoolNames.check(required(given, "poolName"));
        Map<String, String> properties = driverProperties(given.getOrDefault("driverProperties", ""));
        credentials = credentials(given, properties.remove("user"), properties.remove("password"));
        source = new Source(
                required(given, "url"),
                path(given, "driverPath"),
                text(given, "driverClass"),
                text(given, "xaDataSourceClass"),
                Collections.unmodifiableMap(properties));
        defaults = new Defaults(
                flag(given, "autoCommit"),
                isolation(text(given, "transactionIsolation")),
                flag(given, "readOnly"),
                text(given, "schema"),
                text(given, "connectSql"),
                text(given, "returnSql"));
        if (isXa() && credentials.user() == null && !credentials.equals(new Credentials(null, null, null, false))) {
            throw new IllegalArgumentException("user is required when xaDataSourceClass and a password are given");
        }
    }

    /**
     * Reads settings by name. A blank value for a fixed setting counts as none.
     *
     * @throws IllegalArgumentException naming the setting and what is allowed, but never a secret
     */
    public static JdbcSettings parse(Map<String, String> given) {
        return new JdbcSettings(given);
    }

    /** The name of every setting: the fixed ones, then the live ones. */
    public static List<String> names() {
        return Stream.concat(
                        FIXED_NAMES.stream(), Arrays.stream(Setting.values()).map(Setting::key))
                .toList();
    }

    public String poolName() {
        return poolName;
    }

    public boolean isXa() {
        return source.xaDataSourceClass() != null;
    }

    public Source source() {
        return source;
    }

    public Credentials credentials() {
        return credentials;
    }

    public Defaults defaults() {
        return defaults;
    }

    public PoolSettings live() {
        return live;
    }

    public Secrets newSecrets() {
        return new Secrets(source.url(), source.driverProperties(), credentials.password());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof JdbcSettings settings && parts().equals(settings.parts());
    }

    @Override
    public int hashCode() {
        return parts().hashCode();
    }

    @Override
    public String toString() {
        return "poolName=" + Shown.value(poolName) + ", " + newSecrets().scrub(source.toString()) + ", " + live;
    }

    private List<Object> parts() {
        return List.of(poolName, source, credentials, defaults, live);
    }

    private static Credentials credentials(
            Map<String, String> given, @Nullable String driverUser, @Nullable String driverPassword) {
        String user = text(given, "user");
        Path file = path(given, "passwordFile");
        // Not stripped: a space may be part of a password.
        String password = given.getOrDefault("password", "");
        if (file != null && !password.isEmpty()) {
            throw new IllegalArgumentException("password and passwordFile are refused together: give one of the two");
        }
        if (password.isEmpty()) {
            password = file == null ? driverPassword : null;
        }
        return new Credentials(user == null ? driverUser : user, password, file, false);
    }

    /** An error gives an entry's number and not its text, which could be part of a password. */
    private static Map<String, String> driverProperties(String text) {
        Map<String, String> properties = new TreeMap<>();
        List<String> entries = Arrays.stream(text.split("(?<!\\\\);|[\r\n]", -1))
                .filter(entry -> !entry.isBlank())
                .toList();
        for (int i = 0; i < entries.size(); i++) {
            String[] pair = entries.get(i).replace("\\;", ";").split("=", 2);
            String refusal = "driverProperties is refused: entry " + (i + 1);
            if (pair.length < 2 || pair[0].isBlank()) {
                throw new IllegalArgumentException(
                        refusal
                                + " is not name=value; separate entries with ; or line breaks, and write \\; for a ; in a value");
            }
            if (properties.put(pair[0].strip(), pair[1].strip()) != null) {
                throw new IllegalArgumentException(refusal + " repeats the name " + Shown.value(pair[0].strip()));
            }
        }
        return properties;
    }

    private static @Nullable Integer isolation(@Nullable String text) {
        if (text == null) {
            return null;
        }
        return switch (text.toUpperCase(Locale.ROOT).replaceAll("[- ]+", "_").replaceFirst("^TRANSACTION_", "")) {
            case "READ_UNCOMMITTED", "1" -> Connection.TRANSACTION_READ_UNCOMMITTED;
            case "READ_COMMITTED", "2" -> Connection.TRANSACTION_READ_COMMITTED;
            case "REPEATABLE_READ", "4" -> Connection.TRANSACTION_REPEATABLE_READ;
            case "SERIALIZABLE", "8" -> Connection.TRANSACTION_SERIALIZABLE;
            default ->
                throw Refusal.of(
                        "transactionIsolation",
                        text,
                        "it must be READ_UNCOMMITTED, READ_COMMITTED, REPEATABLE_READ or SERIALIZABLE");
        };
    }

    private static @Nullable Boolean flag(Map<String, String> given, String name) {
        String text = text(given, name);
        if (text != null && !text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw Refusal.of(name, text, "it must be true or false");
        }
        return text == null ? null : Boolean.valueOf(text);
    }

    private static @Nullable Path path(Map<String, String> given, String name) {
        String text = text(given, name);
        try {
            return text == null ? null : Path.of(text).toAbsolutePath();
        } catch (InvalidPathException e) {
            throw Refusal.of(name, e.getInput(), "it must be a path (" + e.getReason() + ")");
        }
    }

    private static String required(Map<String, String> given, String name) {
        String text = text(given, name);
        if (text == null) {
            throw new IllegalArgumentException(name + " is required");
        }
        return text;
    }

    private static @Nullable String text(Map<String, String> given, String name) {
        String text = Objects.toString(given.get(name), "").strip();
        return text.isEmpty() ? null : text;
    }
}
