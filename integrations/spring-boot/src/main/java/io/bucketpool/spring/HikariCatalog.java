package io.bucketpool.spring;

import io.bucketpool.jdbc.internal.connect.DriverProperties;
import java.util.Map;
import org.apache.commons.logging.LogFactory;

/** HikariCP passes its {@code catalog} to {@code setCatalog}. This has the effect that the call has with each driver. */
final class HikariCatalog {
    static final String NAME = "catalog";

    private HikariCatalog() {}

    static void apply(String catalog, Map<String, String> settings) {
        String url = settings.getOrDefault("url", "");
        if (isOf(url, "mysql|mariadb")) {
            settings.put("schema", catalog);
        } else if (isOf(url, "sqlserver")) {
            String others = settings.getOrDefault("driverProperties", "");
            settings.put("driverProperties", DriverProperties.format(Map.of("databaseName", catalog)));
            DriverPropertyMerge.addToSettings(settings, DriverProperties.parse(others));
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

    /** Behind any wrapping drivers. */
    private static boolean isOf(String url, String databases) {
        return url.matches("(?s)\\s*jdbc:(?:[\\w-]+:)*?(?:" + databases + "):.*");
    }
}
