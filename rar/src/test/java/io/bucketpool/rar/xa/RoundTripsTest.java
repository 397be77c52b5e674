package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.testing.Relay;
import jakarta.resource.spi.LocalTransaction;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A server's transaction of one statement spends no round trip on autocommit. */
class RoundTripsTest extends RealDatabases {
    private static final int WARM_UPS = 6;
    private static final int MOST_TRIES = 500;

    private int rows;

    enum Kind {
        /** The handle is closed before the transaction ends, as it usually is. */
        LOCAL,
        /** The handle is got before the transaction begins, and closed after it has ended. */
        LOCAL_WITH_A_KEPT_HANDLE,
        ONE_PHASE,
        TWO_PHASES
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            POSTGRESQL, LOCAL, 2
            POSTGRESQL, LOCAL_WITH_A_KEPT_HANDLE, 2
            # The driver sends the BEGIN of a branch by itself.
            POSTGRESQL, ONE_PHASE, 3
            POSTGRESQL, TWO_PHASES, 4
            MARIADB, LOCAL, 2
            MARIADB, LOCAL_WITH_A_KEPT_HANDLE, 2
            MARIADB, ONE_PHASE, 4
            MARIADB, TWO_PHASES, 5
            MYSQL, LOCAL, 2
            MYSQL, LOCAL_WITH_A_KEPT_HANDLE, 2
            MYSQL, ONE_PHASE, 4
            # Before it prepares, the pool checks that its user could still recover the branch.
            MYSQL, TWO_PHASES, 6
            """)
    void aRepeatedTransactionTakes(Vendor vendor, Kind kind, int trips) throws Exception {
        Side side = side(vendor);
        Relay relay = Relay.to(side.server.port());
        side.factory.setUrl(vendor.url(side.server, relay.port(), side.database));
        side.factory.setValidateAfterIdleMillis("600000");
        if (kind == Kind.LOCAL || kind == Kind.LOCAL_WITH_A_KEPT_HANDLE) {
            side.local();
        }
        try (relay) {
            side.pool();
            await().until(() -> side.pool().snapshot().idle() == 2);
            for (int i = 0; i < WARM_UPS; i++) {
                run(side, kind);
            }
            // A connection is also checked if its commit is slow to follow the prepare, as it is on a busy machine.
            long fewest = Long.MAX_VALUE;
            for (int i = 0; i < MOST_TRIES && fewest > trips; i++) {
                long before = relay.roundTrips();
                run(side, kind);
                fewest = Math.min(fewest, relay.roundTrips() - before);
            }
            assertThat(fewest).isEqualTo(trips);
        }
        assertThat(side.stored()).hasSize(rows);
    }

    private void run(Side side, Kind kind) throws Exception {
        if (kind == Kind.ONE_PHASE || kind == Kind.TWO_PHASES) {
            TRANSACTIONS.begin();
            try (Connection handle = side.enlist()) {
                insert(handle);
            }
            if (kind == Kind.ONE_PHASE) {
                TRANSACTIONS.commit();
            } else {
                commitAfter(() -> {});
            }
            return;
        }
        ManagedConnection managed = side.managed();
        LocalTransaction transaction = managed.getLocalTransaction();
        try (Connection handle = (Connection) managed.getConnection(null, null)) {
            transaction.begin();
            insert(handle);
            if (kind == Kind.LOCAL) {
                handle.close();
            }
            transaction.commit();
        }
    }

    /** MySQL's driver would ask a question of its own before an {@code execute} that writes. */
    private void insert(Connection handle) throws SQLException {
        try (Statement statement = handle.createStatement()) {
            statement.executeUpdate("INSERT INTO item VALUES (" + ++rows + ")");
        }
    }
}
