package io.bucketpool.jdbc.internal.connect;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.Refusal;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.credentials.Secrets;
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
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Every setting of one JDBC pool, checked as far as that is possible without its driver. */
public final class JdbcSettings {
    /** The settings that cannot change while the pool runs. */
    public static final List<String> FIXED_NAMES = List.of(
            "poolName",
            "url",
            "nodes",
            "nodeRole",
            "user",
            "password",
            "passwordFile",
            "credentialReference",
            "passwordSupplier",
            "driverPath",
            "driverModule",
            "driverClass",
            "xaDataSourceClass",
            "driverProperties",
            "autoCommit",
            "transactionIsolation",
            "readOnly",
            "schema",
            "connectSql",
            "returnSql",
            "sessionReset",
            "validationSql",
            "transactional",
            "tuningFile",
            "sharedLimitName");

    /** Where connections come from. */
    public record Source(
            String url,
            @Nullable Path driverPath,
            @Nullable String driverModule,
            @Nullable String driverClass,
            @Nullable String xaDataSourceClass,
            Map<String, String> driverProperties) {
        /** With a node's name in the place that the URL keeps for it. */
        public Source at(String node) {
            return withUrl(url.replace(NodeList.PLACEHOLDER, node));
        }

        public Source withUrl(String other) {
            return new Source(other, driverPath, driverModule, driverClass, xaDataSourceClass, driverProperties);
        }

        public String urlWithoutCredentials() {
            return withoutCredentials(url);
        }

        /** Only for the drivers whose URLs are known well enough to be edited. */
        public static String withoutCredentials(String url) {
            return url.matches("(?s)jdbc:(?:postgresql|mariadb|mysql):.*")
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
            @Nullable String returnSql,
            @Nullable String validationSql,
            SessionReset sessionReset) {}

    private final String poolName;
    private final String sharedLimitName;
    private final Source source;
    private final Cluster cluster;
    private final Login login;
    private final @Nullable Path tuningFile;
    private final Defaults defaults;
    private final boolean transactional;
    private final PoolSettings live;

    private JdbcSettings(Map<String, String> given, @Nullable Supplier<?> passwordSupplier) {
        Map<String, String> rest = new LinkedHashMap<>(given);
        rest.keySet().removeAll(FIXED_NAMES);
        // First, so that a mistyped "url" is reported as a typo and not as missing.
        live = PoolSettings.defaults().with(rest, Set.copyOf(FIXED_NAMES));
        poolName = PoolNames.check(required(given, "poolName"));
        sharedLimitName = requireNonNullElse(text(given, "sharedLimitName"), poolName);
        Map<String, String> properties = driverProperties(given.getOrDefault("driverProperties", ""));
        tuningFile = path(given, "tuningFile");
        login = login(given, passwordSupplier, properties.remove("user"), properties.remove("password"));
        source = new Source(
                required(given, "url"),
                path(given, "driverPath"),
                text(given, "driverModule"),
                text(given, "driverClass"),
                text(given, "xaDataSourceClass"),
                Collections.unmodifiableMap(properties));
        cluster = NodeList.parse(
                text(given, "nodes"),
                text(given, "nodeRole"),
                Boolean.TRUE.equals(flag(given, "readOnly")),
                source.url());
        defaults = new Defaults(
                flag(given, "autoCommit"),
                isolation(text(given, "transactionIsolation")),
                flag(given, "readOnly"),
                text(given, "schema"),
                text(given, "connectSql"),
                text(given, "returnSql"),
                text(given, "validationSql"),
                SessionReset.parse(text(given, "sessionReset")));
        transactional = !Boolean.FALSE.equals(flag(given, "transactional"));
        if (isXa() && !transactional) {
            throw new IllegalArgumentException(
                    "xaDataSourceClass and transactional=false are refused together: XA is only for transactions");
        }
        if (source.driverPath() != null && source.driverModule() != null) {
            throw new IllegalArgumentException("driverPath and driverModule are refused together: give one of the two");
        }
        if (isXa() && login.user() == null && login.hasPassword()) {
            throw new IllegalArgumentException("user is required when xaDataSourceClass and a password are given");
        }
    }

    /**
     * Reads settings by name. A blank value for a fixed setting counts as none.
     *
     * @throws IllegalArgumentException naming the setting and what is allowed, but never a secret
     */
    public static JdbcSettings parse(Map<String, String> given) {
        return parse(given, null);
    }

    /** As {@link #parse(Map)}, with an instance as the {@code passwordSupplier}. */
    public static JdbcSettings parse(Map<String, String> given, @Nullable Supplier<?> passwordSupplier) {
        return new JdbcSettings(given, passwordSupplier);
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

    public String sharedLimitName() {
        return sharedLimitName;
    }

    public boolean isXa() {
        return source.xaDataSourceClass() != null;
    }

    public Source source() {
        return source;
    }

    public Cluster cluster() {
        return cluster;
    }

    public Login login() {
        return login;
    }

    /** The one that was given, or else one of the pool's name in the server's data folder. */
    public Optional<Path> tuningFile(ApplicationServer server) {
        return Optional.ofNullable(tuningFile)
                .or(() -> server.dataFolder()
                        .map(data -> data.resolve("bucketpool").resolve(PoolNames.asFile(poolName))));
    }

    public Defaults defaults() {
        return defaults;
    }

    public PoolSettings live() {
        return live;
    }

    public Secrets newSecrets() {
        return new Secrets(source.url(), source.driverProperties(), login.password());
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
        return "poolName=" + SafeText.value(poolName) + ", " + newSecrets().scrub(source.toString()) + ", " + live;
    }

    private List<Object> parts() {
        return List.of(
                poolName,
                sharedLimitName,
                source,
                cluster,
                login,
                defaults,
                transactional,
                live,
                Optional.ofNullable(tuningFile));
    }

    private static Login login(
            Map<String, String> given,
            @Nullable Supplier<?> supplier,
            @Nullable String driverUser,
            @Nullable String driverPassword) {
        String user = Optional.ofNullable(text(given, "user")).orElse(driverUser);
        // Not stripped: a space may be part of a password.
        String password = given.getOrDefault("password", "");
        Login login = new Login(
                user,
                password.isEmpty() ? null : password,
                path(given, "passwordFile"),
                text(given, "credentialReference"),
                supplier == null ? text(given, "passwordSupplier") : supplier);
        return login.hasPassword() ? login : new Login(user, driverPassword, null, null, null);
    }

    /** An error gives an entry's number and not its text, which could be part of a password. */
    public static Map<String, String> driverProperties(String text) {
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
                throw new IllegalArgumentException(refusal + " repeats the name " + SafeText.value(pair[0].strip()));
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
