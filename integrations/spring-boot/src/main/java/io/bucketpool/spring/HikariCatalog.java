package io.bucketpool.spring;

import io.bucketpool.jdbc.internal.connect.DriverProperties;
import java.util.Map;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;

/** HikariCP passes its {@code catalog} to {@code setCatalog}. This has the effect that the call has with each driver. */
final class HikariCatalog {
    static final String NAME = "catalog";
    private static final String DATABASE_NAME = "databaseName";

    private HikariCatalog() {}

    static void apply(String catalog, Map<String, String> settings) {
        String url = settings.getOrDefault("url", "");
        if (isOf(url, "mysql|mariadb")) {
            requireSame(catalog, "schema", settings.putIfAbsent("schema", catalog));
        } else if (isOf(url, "sqlserver")) {
            DriverPropertyMerge.addToSettings(settings, Map.of(DATABASE_NAME, catalog));
            DriverProperties.parse(settings.getOrDefault("driverProperties", ""))
                    .forEach((name, value) ->
                            requireSame(catalog, name, name.equalsIgnoreCase(DATABASE_NAME) ? value : null));
        } else if (isOf(url, "postgresql|h2|oracle|sqlite")) {
            LogFactory.getLog("io.bucketpool")
                    .warn("HikariCP's catalog has no effect, and had none, since this driver takes it from the URL");
        } else {
            throw refusal();
        }
    }

    static IllegalArgumentException refusal() {
        return new IllegalArgumentException(
                "HikariCP's catalog is refused: this pool cannot apply it; remove it, and name the database in the URL");
    }

    private static void requireSame(String catalog, String name, @Nullable String other) {
        if (other != null && !other.equals(catalog)) {
            throw new IllegalArgumentException(
                    "HikariCP's catalog is refused: " + name + " names another database; remove one of the two");
        }
    }

    /** Behind any wrapping drivers. */
    private static boolean isOf(String url, String databases) {
        return url.matches("(?s)\\s*jdbc:(?:[\\w-]+:)*?(?:" + databases + "):.*");
    }
}
