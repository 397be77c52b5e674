package io.bucketpool.jdbc.internal.cluster;

import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.jdbc.internal.dialect.Dialect;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Asks a server what it is, over one connection. It remembers what the server has refused, and does not ask that again. */
public interface Inquiry {

    /** Throws if the server does not answer. The session must be under autocommit. */
    NodeReport ask() throws SQLException;

    /** Makes the inquiries of one pool, which learn from each other. */
    final class Factory {
        private final Set<String> logNames = ConcurrentHashMap.newKeySet();

        /**
         * Begins an inquiry, and sends nothing yet.
         *
         * @param thorough whether to ask what may need a grant, which is not worth a refusal at every connect
         */
        public Inquiry over(Connection connection, Dialect dialect, boolean thorough, int seconds) {
            Protocol protocol = Protocol.of(dialect);
            if (protocol == Protocol.POSTGRESQL) {
                return new PostgresInquiry(connection);
            } else if (protocol.isMySqlFamily()) {
                return new MySqlInquiry(connection, new MySqlSource(connection, logNames, thorough), thorough);
            }
            return () -> {
                if (!connection.isValid(seconds)) {
                    throw new SQLTransientConnectionException("The connection does not answer", "08006");
                }
                return NodeReport.NO_ROLE;
            };
        }
    }
}
