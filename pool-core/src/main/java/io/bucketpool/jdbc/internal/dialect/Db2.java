package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.net.URL;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** IBM's driver, JCC. */
final class Db2 extends Dialect {
    /** A lost link or a rerouted one, and a database that is stopping, stopped or has ended the session. */
    private static final Set<Integer> FATAL =
            Set.of(-4499, -4498, -30108, -30081, -30080, -6036, -1229, -1224, -1035, -1034, -1015, -924, -923, -906);

    private static final Pattern URL = Pattern.compile(
            "jdbc:db2:(?://(?<host>\\[[^]]+]|[^:/]+)(?::(?<port>[0-9]+))?/)?(?<database>[^:/;=]+)(?::(?<properties>.*))?");

    Db2() {
        super(
                new Marks("IBM Data Server Driver", "db2", "com.ibm.db2.jcc.DB2Connection"),
                "VALUES MON_GET_APPLICATION_HANDLE()",
                Syntax.DB2,
                Protocol.UNKNOWN,
                TransactionRules.DB2,
                Quirk.PAYS_FOR_ROLLBACK);
    }

    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        return Map.of("loginTimeout", Integer.toString(seconds));
    }

    @Override
    public boolean isLoginRefusal(SQLException error) {
        return super.isLoginRefusal(error) || error.getErrorCode() == -30082;
    }

    /** Its data sources take no URL. */
    @Override
    public Map<String, String> dataSourceProperties(String url) {
        Matcher parts = URL.matcher(url);
        if (!parts.matches()) {
            throw new IllegalArgumentException(
                    "url is refused: it must be like jdbc:db2://HOST:PORT/DATABASE:name=value;");
        }
        Map<String, String> properties = new LinkedHashMap<>();
        properties.put("driverType", parts.group("host") == null ? "2" : "4");
        properties.put("databaseName", parts.group("database"));
        properties.compute("serverName", (name, none) -> parts.group("host"));
        properties.compute("portNumber", (name, none) -> parts.group("port"));
        Arrays.stream(Objects.toString(parts.group("properties"), "").split(";"))
                .filter(entry -> !entry.isBlank())
                .map(entry -> entry.split("=", 2))
                .forEach(pair -> {
                    if (pair.length < 2) {
                        throw new IllegalArgumentException(
                                "url is refused: each of its properties must be name=value;");
                    }
                    properties.put(pair[0].strip(), pair[1]);
                });
        return properties;
    }

    @Override
    public Map<String, String> statementCache(int size) {
        return Map.of("maxStatements", Integer.toString(size));
    }

    @Override
    public boolean isFatal(SQLException error) {
        return super.isFatal(error) || FATAL.contains(error.getErrorCode());
    }

    /** A write on a standby, and one on a database that forbids updates. */
    @Override
    public boolean isReadOnlyRefusal(SQLException error) {
        return error.getErrorCode() == -1773 || error.getErrorCode() == -817;
    }
}
