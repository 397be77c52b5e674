package io.bucketpool.jdbc.internal.driver;

import java.lang.reflect.Field;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a driver calls its properties, and where its URLs have them. Most drivers take more names than they list.
 *
 * @param inUrl the first group of each is the name of a property
 */
record DriverVocabulary(DriverNames names, List<Pattern> inUrl) {
    private static final Pattern QUERY = Pattern.compile("(?:^[^?]*+\\?|\\G&)([^&=]*+)[^&]*+");

    /** MySQL and MariaDB also take properties for one host, in round brackets before the query. */
    private static final Pattern HOSTS = Pattern.compile("\\G[^?]*?[(,]\\s*+([\\w.]++)\\s*+=");

    /** A value may be in braces, or have a backslash before a semicolon. */
    private static final Pattern SEMICOLONS = Pattern.compile(";([^;=]*+)(?:=\\s*+\\{(?:[^}]|}})*+}|(?:\\\\.|[^;])*+)");

    private static final Pattern DB2 = Pattern.compile("(?:/[^/:]*+:(?=\\w+=)|;)([^;=]*+)=[^;]*+");

    private static final String MYSQL_ALIASES = "namedPipePath cacheDefaultTimezone serverTimezone haEnableJMX"
            + " haLoadBalanceStrategy nullCatalogMeansCurrent parseInfoCacheFactory enabledSSLCipherSuites"
            + " enabledTLSProtocols";
    private static final String MYSQL_ANY_CASE =
            "user password host port protocol path type address priority dbname paranoid";
    private static final String MARIADB_UNLISTED = "useSsl useSSL trustServerCertificate disableSslHostnameVerification"
            + " permitMysqlScheme deniedListTimeout waitReconnectTimeout";
    private static final String MARIADB_ALIASES = "host port type clientCertificateKeyStoreUrl"
            + " clientCertificateKeyStorePassword clientCertificateKeyStoreType trustCertificateKeyStoreUrl"
            + " trustCertificateKeyStorePassword trustCertificateKeyStoreType nullCatalogMeansCurrent databaseTerm";
    private static final String SQL_SERVER_UNLISTED =
            "database userName server port domainName accessToken gsscredential";

    static DriverVocabulary of(Driver driver, String url) {
        List<String> listed = listed(driver, url);
        String name = driver.getClass().getName();
        if (name.startsWith("org.postgresql.")) {
            return of(with(listed, "host port dbname"), List.of(), QUERY);
        }
        if (name.startsWith("com.mysql.")) {
            return of(with(listed, MYSQL_ALIASES), with(List.of(), MYSQL_ANY_CASE), HOSTS, QUERY);
        }
        if (name.startsWith("org.mariadb.")) {
            return of(with(List.of(), MARIADB_UNLISTED), with(listed, MARIADB_ALIASES), HOSTS, QUERY);
        }
        if (name.startsWith("com.microsoft.sqlserver.")) {
            return of(List.of(), with(listed, SQL_SERVER_UNLISTED), SEMICOLONS);
        }
        if (name.startsWith("oracle.jdbc.")) {
            Stream<String> prefixed =
                    listed.stream().filter(each -> !each.startsWith("oracle.")).map("oracle.jdbc."::concat);
            return of(Stream.concat(listed.stream(), prefixed).toList(), List.of(), QUERY);
        }
        if (name.startsWith("com.ibm.db2.jcc.")) {
            return of(constants(driver, "com.ibm.db2.jcc.DB2BaseDataSource", "propertyKey_"), List.of(), DB2);
        }
        if (name.startsWith("org.h2.")) {
            return of(List.of(), ofH2(driver), SEMICOLONS);
        }
        return of(listed, List.of());
    }

    /** The URL is the user's own text, so a slip in it is never mended, not even one of case. */
    void refuseNearMissesIn(String url) {
        inUrl.stream()
                .flatMap(pattern -> pattern.matcher(url).results())
                .forEach(found -> names.refuseNearMiss(found.group(1).strip(), "url's property "));
    }

    private static DriverVocabulary of(List<String> exact, List<String> anyCase, Pattern... inUrl) {
        return new DriverVocabulary(new DriverNames(exact, anyCase), List.of(inUrl));
    }

    private static List<String> with(List<String> names, String more) {
        return Stream.concat(names.stream(), Arrays.stream(more.split(" "))).toList();
    }

    private static List<String> listed(Driver driver, String url) {
        try {
            return Arrays.stream(driver.getPropertyInfo(url, new Properties()))
                    .map(info -> info.name)
                    .filter(Objects::nonNull)
                    .toList();
        } catch (SQLException | RuntimeException listsNone) {
            return List.of();
        }
    }

    /** H2 lists nothing, and keeps the settings of a connection apart from those of a database. */
    private static List<String> ofH2(Driver driver) {
        List<String> names = new ArrayList<>(constants(driver, "org.h2.engine.ConnectionInfo", "KNOWN_SETTINGS"));
        try {
            Class<?> type = Class.forName(
                    "org.h2.engine.DbSettings", true, driver.getClass().getClassLoader());
            Map<?, ?> settings = (Map<?, ?>) type.getMethod("getSettings")
                    .invoke(type.getField("DEFAULT").get(null));
            settings.keySet().forEach(name -> names.add(name.toString()));
            return names;
        } catch (ReflectiveOperationException | RuntimeException anotherVersion) {
            return List.of();
        }
    }

    /** The names in those static fields of one of the driver's classes that begin with a prefix. */
    private static List<String> constants(Driver driver, String className, String prefix) {
        List<String> names = new ArrayList<>();
        try {
            for (Field field : Class.forName(className, true, driver.getClass().getClassLoader())
                    .getDeclaredFields()) {
                if (field.getName().startsWith(prefix) && field.trySetAccessible()) {
                    Object value = field.get(null);
                    (value instanceof Collection<?> many ? many : List.of(value))
                            .forEach(name -> names.add(name.toString()));
                }
            }
            return names;
        } catch (ReflectiveOperationException | RuntimeException | LinkageError anotherVersion) {
            return List.of();
        }
    }
}
