package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;

/** Microsoft's driver. It closes the connection itself at an error of severity 20 or more. */
final class SqlServer extends Dialect {
    private static final int KILLED = 596;

    /** A wrong password, a disabled or locked login, and an expired password. */
    private static final Set<Integer> REFUSED = Set.of(18456, 18470, 18486, 18487, 18488);

    SqlServer() {
        super(
                new Marks("Microsoft JDBC Driver", "sqlserver", "com.microsoft.sqlserver.jdbc.ISQLServerConnection"),
                "SELECT @@SPID",
                Syntax.SQL_SERVER,
                Protocol.UNKNOWN,
                TransactionRules.SQL_SERVER,
                Quirk.PAYS_FOR_ROLLBACK);
    }

    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        return Map.of("loginTimeout", Integer.toString(Math.min(seconds, 65_535)));
    }

    @Override
    public boolean isLoginRefusal(SQLException error) {
        return REFUSED.contains(error.getErrorCode());
    }

    @Override
    public Map<String, String> statementCache(int size) {
        return Map.of("disableStatementPooling", "false", "statementPoolingCacheSize", Integer.toString(size));
    }

    @Override
    public boolean isFatal(SQLException error) {
        return super.isFatal(error) || error.getErrorCode() == KILLED;
    }

    @Override
    public boolean isReadOnlyRefusal(SQLException error) {
        return error.getErrorCode() == 3906;
    }
}
