package io.bucketpool.jdbc.internal.cluster;

import io.bucketpool.internal.spi.Control;
import io.bucketpool.internal.spi.Locks;
import io.bucketpool.internal.spi.NodeReport;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import io.bucketpool.jdbc.internal.opening.DriverConnection;
import io.bucketpool.jdbc.internal.silence.RationedProbe;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.Callable;

/** A control connection. None of the pool's settings for borrowers applies to it, so none can change an answer. */
public final class JdbcControl implements Control {
    private final DriverConnection link;
    private final Inquiry inquiry;
    private final RationedProbe probe;
    private final Secrets secrets;
    private final Callable<Locks> joinFleet;
    private boolean hasAnswered;

    /** @param firstLimit how long the first answer may take, since a proxy may put it in the queue in place of the login */
    public JdbcControl(
            DriverConnection link, Duration firstLimit, Inquiries inquiries, Secrets secrets, Callable<Locks> joinFleet)
            throws SQLException {
        this.link = link;
        this.joinFleet = joinFleet;
        this.secrets = secrets;
        this.probe = new RationedProbe(link);
        link.limitSilence(firstLimit);
        link.connection().setAutoCommit(true);
        this.inquiry = inquiries.over(link, true, PATIENCE);
    }

    @Override
    public NodeReport report() throws Exception {
        try {
            NodeReport report = inquiry.ask();
            if (!hasAnswered) {
                link.limitSilence(PATIENCE);
                hasAnswered = true;
            }
            return report;
        } catch (Throwable e) {
            throw secrets.scrubAny(e);
        }
    }

    @Override
    public Locks locks() throws Exception {
        return joinFleet.call();
    }

    @Override
    public boolean knock(Duration patience) {
        return probe.isAnswered(patience);
    }

    @Override
    public void cut() throws SQLException {
        link.abort(true);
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
