package io.bucketpool.jdbc.internal.cluster;

import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.internal.dialect.Protocol;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;

/** Makes the inquiries of one pool, which learn from each other. */
public final class Inquiries {
    private final LogNames logNames = new LogNames();

    /** Asks once over a connection that may be lent, and has it keep the answer. A database with no known roles is not asked. */
    public NodeReport ask(DriverConnection link, boolean thorough, Duration limit) throws SQLException {
        if (link.dialect().knowsRoles()) {
            link.withSilenceLimit(
                    limit, () -> link.setReached(over(link, thorough, limit).ask()));
        }
        return link.reached();
    }

    /**
     * Begins an inquiry, and sends nothing yet.
     *
     * @param thorough whether to ask what may need a grant, which is not worth a refusal at every connect
     */
    Inquiry over(DriverConnection link, boolean thorough, Duration limit) {
        Connection connection = link.connection();
        Protocol protocol = link.dialect().protocol;
        if (protocol == Protocol.POSTGRESQL) {
            return new PostgresInquiry(connection);
        } else if (protocol.isMySqlFamily()) {
            return new MySqlInquiry(connection, new MySqlSource(connection, logNames, thorough), thorough);
        }
        return () -> {
            if (!connection.isValid(Times.seconds(limit))) {
                throw new SQLTransientConnectionException("The connection does not answer", "08006");
            }
            return NodeReport.NO_ROLE;
        };
    }
}
