package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Predicate;

/** Finds the dialect of a driver. */
public final class Dialects {
    private static final List<Dialect> KNOWN =
            List.of(new PostgreSql(), new MariaDb(), new MySql(), new H2(), new Oracle(), new SqlServer(), new Db2());
    private static final Dialect OTHER =
            new Dialect("", "", "", Syntax.UNKNOWN, Protocol.UNKNOWN, TransactionRules.STANDARD);

    private Dialects() {}

    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        String name = metadata == null ? "" : String.valueOf(metadata.getDriverName());
        return find(dialect -> name.startsWith(dialect.driverName + " "));
    }

    /** For what must be known before there is a connection. */
    public static Dialect ofUrl(String url) {
        return find(dialect -> url.startsWith(dialect.urlPrefix));
    }

    private static Dialect find(Predicate<Dialect> matches) {
        return KNOWN.stream().filter(matches).findFirst().orElse(OTHER);
    }
}
