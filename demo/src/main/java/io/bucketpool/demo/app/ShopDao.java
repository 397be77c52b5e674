package io.bucketpool.demo.app;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.naming.InitialContext;
import javax.naming.NamingException;
import javax.sql.DataSource;

/** The endpoints borrow in the same method here, so only their stacks tell them apart. */
final class ShopDao {
    private ShopDao() {}

    @SuppressWarnings("BanJNDI") // The name is a constant.
    static DataSource pool() throws SQLException {
        try {
            return InitialContext.doLookup("jdbc/demo");
        } catch (NamingException e) {
            throw new SQLException("The pool jdbc/demo is not installed", e);
        }
    }

    /** Runs a query with one parameter, and returns the number in its first column. */
    static long number(String sql, long parameter) throws SQLException {
        try (Connection connection = pool().getConnection();
                PreparedStatement query = connection.prepareStatement(sql)) {
            query.setLong(1, parameter);
            try (ResultSet row = query.executeQuery()) {
                row.next();
                return row.getLong(1);
            }
        }
    }
}
