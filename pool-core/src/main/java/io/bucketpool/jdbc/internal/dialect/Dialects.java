package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.calls.DriverMethods;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the dialect of a driver, also behind drivers that wrap it. */
public final class Dialects {
    private static final List<Dialect> KNOWN =
            List.of(new PostgreSql(), new MariaDb(), new MySql(), new H2(), new Oracle(), new SqlServer(), new Db2());
    private static final Dialect OTHER = new UnknownDriver();

    /** That of a URL which names no known driver. It may yet turn out to wrap one. */
    private static final Dialect UNTOLD = new UnknownDriver();

    /** The words at the start of a URL. Some vendors name a database or a host there, and have a driver of their own. */
    private static final Pattern SCHEMES =
            Pattern.compile("jdbc[\\w-]*+:(?!jtds:|sybase:|datadirect:|weblogic:|tibcosoftware:)((?:[\\w-]++:)++)");

    private Dialects() {}

    /** Most wrappers give the name of the driver behind them. The rest can be unwrapped. */
    public static Dialect of(Connection connection) throws SQLException {
        DatabaseMetaData metadata = connection.getMetaData();
        String name = metadata == null ? "" : String.valueOf(metadata.getDriverName());
        return find(marks -> name.startsWith(marks.driverName() + " "))
                .or(() -> find(marks ->
                        DriverMethods.unwrap(connection, marks.connectionType()).isPresent()))
                .orElse(OTHER);
    }

    /** For what must be known before there is a connection. A wrapper puts its own word first, as in jdbc:p6spy:mysql:. */
    public static Dialect ofUrl(String url) {
        Matcher schemes = SCHEMES.matcher(url);
        return Pattern.compile(":")
                .splitAsStream(schemes.lookingAt() ? schemes.group(1) : "")
                .flatMap(word -> find(marks -> marks.scheme().equals(word)).stream())
                .findFirst()
                .orElse(UNTOLD);
    }

    /** Whether it came from a URL that does not say, so that only a connection can. */
    public static boolean isUntold(Dialect dialect) {
        return dialect.equals(UNTOLD);
    }

    /** Whether a known driver takes this URL itself, with no wrapper before it. */
    public static boolean isPlain(String url) {
        return find(marks -> url.startsWith("jdbc:" + marks.scheme() + ":")).isPresent();
    }

    /** What to believe once a connection has been seen. A wrapper that shows nothing does not refute its URL. */
    public static Dialect learn(Dialect believed, Dialect reached) {
        return reached.equals(OTHER) && !isUntold(believed) ? believed : reached;
    }

    private static Optional<Dialect> find(Predicate<Dialect.Marks> matches) {
        return KNOWN.stream().filter(dialect -> matches.test(dialect.marks)).findFirst();
    }
}
