package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.internal.function.Step;
import io.bucketpool.rar.BucketResourceAdapter;
import io.bucketpool.testing.DatabaseServer;
import jakarta.transaction.TransactionManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;

/** The base of tests of the adapter on real databases, under a real transaction manager. */
@Timeout(300)
abstract class RealDatabases {
    static final TransactionManager TRANSACTIONS = Narayana.MANAGER;

    private final BucketResourceAdapter adapter = new BucketResourceAdapter();
    private final List<Side> sides = new ArrayList<>();

    @BeforeEach
    void startAdapter() throws Exception {
        Narayana.clearLog();
        adapter.start(Narayana.context());
    }

    @AfterEach
    void nothingIsLeftInDoubtOrOnLoan() throws Exception {
        try {
            TRANSACTIONS.setTransactionTimeout(0);
            assertThat(TRANSACTIONS.suspend()).isNull();
            for (Side side : sides) {
                assertThat(side.prepared()).isEmpty();
                assertThat(side.pool().snapshot().inUse()).isZero();
            }
        } finally {
            adapter.stop();
        }
    }

    /** An XA pool on a new database. Its factory can be changed until it is first used. */
    Side side(Vendor vendor) throws SQLException {
        return side(vendor, vendor.server());
    }

    Side side(Vendor vendor, DatabaseServer server) throws SQLException {
        Side side = new Side(adapter, vendor, server);
        sides.add(side);
        return side;
    }

    /** Commits, with an action between the prepares and the outcome. If the action throws, the outcome is rollback. */
    static void commitAfter(Step<?> action) throws Exception {
        TRANSACTIONS.getTransaction().enlistResource(new Bystander(action));
        TRANSACTIONS.commit();
    }
}
