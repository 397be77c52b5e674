package io.bucketpool.rar.xa;

import static io.bucketpool.rar.xa.Side.insert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.testing.Relay;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.util.Map;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server's commit passes no handle, and is let go like any other call when the network is silent. */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SilentCommitTest extends RealDatabases {
    @AutoClose
    private Relay relay;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "CONNECTOR_J"})
    void aBranchEndsWithNothingStored(Vendor vendor) throws Exception {
        Side side = side(vendor);
        ManagedConnection managed = throughRelay(side);
        Xid xid = Narayana.newXid();
        managed.getXAResource().start(xid, XAResource.TMNOFLAGS);
        work(managed);
        relay.silence();

        // The others must first send an end, so they know that no commit went out.
        int outcome = vendor == Vendor.POSTGRESQL ? XAException.XAER_RMFAIL : XAException.XA_RBROLLBACK;
        assertThatThrownBy(() -> managed.getXAResource().commit(xid, true))
                .isInstanceOfSatisfying(
                        XAException.class, e -> assertThat(e.errorCode).isEqualTo(outcome));
        assertThat(side.stored()).isEmpty();
    }

    @Test
    void aLocalCommitIsReportedAsOfUnknownOutcome() throws Exception {
        ManagedConnection managed = throughRelay(side(Vendor.POSTGRESQL).local());
        managed.getLocalTransaction().begin();
        work(managed);
        relay.silence();

        assertThatThrownBy(managed.getLocalTransaction()::commit).hasMessageContaining("the outcome is unknown");
    }

    private ManagedConnection throughRelay(Side side) throws Exception {
        relay = Relay.to(side.server.port());
        side.factory.setUrl(side.vendor.url(side.server, relay.port(), side.database));
        side.pool().configure(Map.of("silenceTimeoutMillis", "2s", "borrowTimeoutMillis", "10s"));
        return side.managed();
    }

    private static void work(ManagedConnection managed) throws Exception {
        try (Connection connection = (Connection) managed.getConnection(null, null)) {
            insert(connection, 1);
        }
    }
}
