package io.bucketpool.jdbc.internal.connect;

import static java.util.Objects.requireNonNullElse;

import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.internal.settings.FixedSettings;
import io.bucketpool.internal.text.PoolNames;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Every setting of one JDBC pool, checked as far as that is possible without its driver. */
public final class JdbcSettings {
    private static final Map<String, Integer> ISOLATION = Map.of(
            "READ_UNCOMMITTED", Connection.TRANSACTION_READ_UNCOMMITTED,
            "READ_COMMITTED", Connection.TRANSACTION_READ_COMMITTED,
            "REPEATABLE_READ", Connection.TRANSACTION_REPEATABLE_READ,
            "SERIALIZABLE", Connection.TRANSACTION_SERIALIZABLE);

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
            return Dialects.ofUrl(url).hasQueryInUrl() ? url.replaceAll("(?<=[?&])(?:user|password)=[^&]*&?", "") : url;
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

    private final PoolSettings live;
    private final FixedSettings fixed;
    private final String poolName;
    private final Source source;
    private final Cluster cluster;
    private final Login login;
    private final Defaults defaults;

    private JdbcSettings(Map<String, String> given, @Nullable Supplier<?> passwordSupplier) {
        // First, so that a mistyped "url" is reported as a typo and not as missing.
        live = PoolSettings.defaults().with(FixedSettings.others(given));
        fixed = new FixedSettings(given);
        poolName = PoolNames.check(fixed.required(Setting.POOL_NAME));
        Map<String, String> properties =
                DriverProperties.parse(requireNonNullElse(fixed.text(Setting.DRIVER_PROPERTIES), ""));
        login = login(fixed, passwordSupplier, properties.remove("user"), properties.remove("password"));
        source = new Source(
                fixed.required(Setting.URL),
                fixed.file(Setting.DRIVER_PATH),
                fixed.text(Setting.DRIVER_MODULE),
                fixed.text(Setting.DRIVER_CLASS),
                fixed.text(Setting.XA_DATA_SOURCE_CLASS),
                Collections.unmodifiableMap(properties));
        cluster = NodeList.parse(fixed);
        defaults = new Defaults(
                fixed.onOff(Setting.AUTO_COMMIT),
                isolation(fixed.text(Setting.TRANSACTION_ISOLATION)),
                fixed.onOff(Setting.READ_ONLY),
                fixed.text(Setting.SCHEMA),
                fixed.text(Setting.CONNECT_SQL),
                fixed.text(Setting.RETURN_SQL),
                fixed.text(Setting.VALIDATION_SQL),
                fixed.choice(Setting.SESSION_RESET, SessionReset.class));
        if (isXa() && Boolean.FALSE.equals(fixed.onOff(Setting.TRANSACTIONAL))) {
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

    public String poolName() {
        return poolName;
    }

    public String sharedLimitName() {
        return requireNonNullElse(fixed.text(Setting.SHARED_LIMIT_NAME), poolName);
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
        return Optional.ofNullable(fixed.file(Setting.TUNING_FILE))
                .or(() -> server.dataFolder()
                        .map(data -> data.resolve("bucketpool").resolve(PoolNames.asFile(poolName))));
    }

    public Defaults defaults() {
        return defaults;
    }

    public PoolSettings live() {
        return live;
    }

    public FixedSettings fixed() {
        return fixed;
    }

    public Secrets newSecrets() {
        return new Secrets(source.url(), source.driverProperties(), login.password());
    }

    @Override
    public String toString() {
        return "poolName=" + SafeText.value(poolName) + ", " + newSecrets().scrub(source.toString()) + ", " + live;
    }

    private static Login login(
            FixedSettings fixed,
            @Nullable Supplier<?> supplier,
            @Nullable String driverUser,
            @Nullable String driverPassword) {
        String user = Optional.ofNullable(fixed.text(Setting.USER)).orElse(driverUser);
        Login login = new Login(
                user,
                fixed.text(Setting.PASSWORD),
                fixed.file(Setting.PASSWORD_FILE),
                fixed.text(Setting.CREDENTIAL_REFERENCE),
                supplier == null ? fixed.text(Setting.PASSWORD_SUPPLIER) : supplier);
        return login.hasPassword() ? login : new Login(user, driverPassword, null, null, null);
    }

    private static @Nullable Integer isolation(@Nullable String level) {
        return level == null ? null : ISOLATION.get(level);
    }
}
