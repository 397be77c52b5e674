package io.bucketpool.installer.adoption;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The URL of a datasource that is described by the properties of a driver's {@code DataSource} class. */
final class DriverUrl {
    private final String host;
    private final String port;
    private final String database;
    private final String service;

    private DriverUrl(Map<String, String> properties) {
        host = take(properties, "serverName", "serverNames");
        port = take(properties, "portNumber", "portNumbers", "port").replaceFirst("^0$", "");
        database = take(properties, "databaseName");
        service = take(properties, "serviceName");
    }

    /**
     * Takes the URL, or its parts, out of the properties.
     *
     * @param properties which ignores the case of its keys, as the servers do
     * @throws IllegalArgumentException if there is no telling which database is meant
     */
    static String takeFrom(Map<String, String> properties, String className) {
        String url = take(properties, "url");
        DriverUrl parts = new DriverUrl(properties);
        if (url.isEmpty()) {
            if (className.startsWith("oracle.")) {
                properties.remove("driverType", "thin");
            }
            return parts.join(className);
        }
        if (!Stream.of(parts.host, parts.port, parts.database, parts.service)
                .allMatch(part -> part.isEmpty() || mentions(url, part))) {
            throw new IllegalArgumentException(
                    "its URL and its host, port or database properties disagree. Remove those that are not meant");
        }
        return url;
    }

    private String join(String className) {
        boolean ipv6 = host.contains(":") && host.matches("[0-9a-fA-F:]+");
        String address =
                (host.isEmpty() ? "localhost" : ipv6 ? "[" + host + "]" : host) + (port.isEmpty() ? "" : ":" + port);
        if (className.startsWith("org.postgresql.")) {
            return "jdbc:postgresql://" + address + "/" + encodedDatabase();
        } else if (className.startsWith("com.mysql.")) {
            return "jdbc:mysql://" + address + "/" + encodedDatabase();
        } else if (className.startsWith("org.mariadb.")) {
            return "jdbc:mariadb://" + address + "/" + database;
        } else if (className.startsWith("com.ibm.db2.")) {
            return "jdbc:db2://" + address + "/" + database;
        } else if (className.startsWith("com.microsoft.sqlserver.")) {
            return "jdbc:sqlserver://" + address + (database.isEmpty() ? "" : ";databaseName=" + database);
        } else if (className.startsWith("oracle.")) {
            return "jdbc:oracle:thin:@"
                    + (service.isEmpty() ? address + ":" + database : "//" + address + "/" + service);
        }
        throw new IllegalArgumentException(
                "it has no URL, and the form of one for " + className + " is not known. Give it a URL property");
    }

    private String encodedDatabase() {
        return database.contains("${")
                ? database
                : URLEncoder.encode(database, UTF_8).replace("+", "%20");
    }

    private static boolean mentions(String url, String part) {
        return Pattern.compile("(?<![\\w.-])" + Pattern.quote(part) + "(?![\\w.-])")
                .matcher(url)
                .find();
    }

    /** Removes each of the names, and returns the first one's value, or an empty string. */
    private static String take(Map<String, String> properties, String... names) {
        List<String> values = Stream.of(names)
                .map(properties::remove)
                .filter(Objects::nonNull)
                .toList();
        return values.isEmpty() ? "" : values.get(0).strip();
    }
}
