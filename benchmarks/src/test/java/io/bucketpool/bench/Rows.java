package io.bucketpool.bench;

import static java.util.stream.Collectors.joining;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** Reads 1,000 rows of five numbers and five strings from embedded H2. */
final class Rows {
    private static final int WARM_UPS = 3;

    /** What was read, so that the compiler cannot do away with the reading. */
    static long checksum;

    private Rows() {}

    static Rounds<Contender> measure() throws Exception {
        return Turns.measure(List.of(Contender.values()), WARM_UPS, pool -> () -> start(pool));
    }

    private static Turns start(Contender contender) throws SQLException {
        DataSource pool = contender.start(
                "rows",
                new Contender.Source("jdbc:h2:mem:rows", org.h2.Driver.class),
                contender == Contender.AGROAL ? 0 : 8,
                32);
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE wide AS SELECT "
                    + IntStream.range(0, 5)
                            .mapToObj(i -> "X + %1$d n%1$d, 'text ' || X s%1$d".formatted(i))
                            .collect(joining(", "))
                    + " FROM SYSTEM_RANGE(1, 1000)");
        }
        return new Turns(1, () -> checksum += read(pool));
    }

    private static long read(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement query = connection.prepareStatement("SELECT * FROM wide");
                ResultSet rows = query.executeQuery()) {
            long sum = 0;
            while (rows.next()) {
                for (int column = 1; column < 10; column += 2) {
                    sum += rows.getLong(column) + rows.getString(column + 1).length();
                }
            }
            return sum;
        }
    }
}
