package io.bucketpool.jdbc.internal;

import io.bucketpool.internal.function.Call;
import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.internal.text.Times;
import io.bucketpool.jdbc.internal.cluster.Inquiry;
import io.bucketpool.jdbc.internal.connect.DriverConnection;
import io.bucketpool.jdbc.internal.connect.Secrets;
import java.sql.Connection;
import java.sql.SQLException;

/** A control connection. None of the pool's settings for borrowers applies to it, so none can change an answer. */
final class JdbcControl implements Control {
    private final DriverConnection link;
    private final Connection connection;
    private final Inquiry inquiry;
    private final Secrets secrets;
    private final Call<Connection, Locks, Exception> joinFleet;

    JdbcControl(
            DriverConnection link,
            Inquiry.Factory inquiries,
            Secrets secrets,
            Call<Connection, Locks, Exception> joinFleet)
            throws SQLException {
        this.link = link;
        this.joinFleet = joinFleet;
        this.secrets = secrets;
        this.connection = link.connection();
        link.limitSilence(PATIENCE);
        connection.setAutoCommit(true);
        this.inquiry = inquiries.over(connection, link.dialect(), true, Times.seconds(PATIENCE));
    }

    @Override
    public NodeReport report() throws Exception {
        try {
            return inquiry.ask();
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }

    @Override
    public Locks locks() throws Exception {
        return joinFleet.on(connection);
    }

    @Override
    public void close() {
        try {
            link.close();
        } catch (SQLException | RuntimeException lostAlready) {
            // Drivers close the socket all the same.
        }
    }
}
