package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Set;

/** What the drivers of MySQL and MariaDB have in common. Each can reach the other's server. */
abstract class MySqlFamily extends Dialect {
    static final int KILLED = 1927;

    /** An account that is locked, blocked after wrong passwords, or has an expired one. */
    private static final Set<Integer> LOCKED_OUT = Set.of(1862, 3118, 3955, 4150, 4151);

    MySqlFamily(Marks marks, Protocol protocol, Quirk... quirks) {
        super(marks, "SELECT CONNECTION_ID()", Syntax.MYSQL, protocol, TransactionRules.INNODB, quirks);
    }

    @Override
    public final boolean isLoginRefusal(SQLException error) {
        return super.isLoginRefusal(error) || LOCKED_OUT.contains(error.getErrorCode());
    }

    /** Code 1290 stands for any server option that forbids a statement, and 1047 also for a Galera node that is cut off. */
    @Override
    public final boolean isReadOnlyRefusal(SQLException error) {
        return super.isReadOnlyRefusal(error)
                || error.getErrorCode() == 1836
                || (error.getErrorCode() == 1047
                        && String.valueOf(error.getMessage()).contains("WSREP"))
                || (error.getErrorCode() == 1290
                        && String.valueOf(error.getMessage()).contains("read-only"));
    }

    /** The schemas are the databases. A driver calls them one or the other, and ignores the other setter. */
    @Override
    public final void chooseSchema(Connection connection, String schema) throws SQLException {
        connection.setSchema(schema);
        connection.setCatalog(schema);
    }

    @Override
    public final boolean isInSchema(Connection connection, String schema) throws SQLException {
        return schema.equalsIgnoreCase(connection.getCatalog()) || super.isInSchema(connection, schema);
    }
}
