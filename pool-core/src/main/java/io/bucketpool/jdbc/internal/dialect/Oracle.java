package io.bucketpool.jdbc.internal.dialect;

import io.bucketpool.jdbc.internal.sql.Syntax;
import io.bucketpool.jdbc.internal.transaction.TransactionRules;
import java.sql.SQLException;
import java.util.Map;
import java.util.Set;

/** Oracle's driver. Its SQL states say little, so this goes by the ORA numbers. */
final class Oracle extends Dialect {
    /**
     * An internal error (600), no session (1012), a shutdown or restricted mode (1014, 1035, 1094), a limit of the user's
     * profile (2396, 2399), and a protocol that is broken or out of step.
     */
    private static final Set<Integer> FATAL =
            Set.of(600, 1012, 1014, 1035, 1094, 2396, 2399, 3106, 3111, 3135, 17401, 17447, 17800);

    /** A wrong password, a locked account and an expired password. */
    private static final Set<Integer> REFUSED = Set.of(1017, 28000, 28001);

    Oracle() {
        super(
                new Marks("Oracle JDBC", "oracle", "oracle.jdbc.OracleConnection"),
                "SELECT SYS_CONTEXT('USERENV', 'SID') FROM DUAL",
                Syntax.ORACLE,
                Protocol.UNKNOWN,
                TransactionRules.ORACLE,
                Quirk.PAYS_FOR_ROLLBACK);
    }

    /** The data source's own {@code setLoginTimeout} does not cover a host that accepts and never answers. */
    @Override
    public Map<String, String> loginLimits(int seconds, String url, boolean xa) {
        return Map.of("oracle.jdbc.loginTimeout", Integer.toString(seconds));
    }

    @Override
    public boolean isLoginRefusal(SQLException error) {
        return REFUSED.contains(error.getErrorCode());
    }

    @Override
    public Map<String, String> statementCache(int size) {
        return Map.of("oracle.jdbc.implicitStatementCacheSize", Integer.toString(size));
    }

    @Override
    public boolean isFatal(SQLException error) {
        return super.isFatal(error) || FATAL.contains(error.getErrorCode());
    }

    @Override
    public boolean isReadOnlyRefusal(SQLException error) {
        return error.getErrorCode() == 16000;
    }
}
