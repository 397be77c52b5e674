package io.bucketpool.rar.xa;

import io.bucketpool.testing.DatabaseServer;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;

/** The base of tests with two XA pools, each over a new PostgreSQL database. */
abstract class TwoDatabases extends RealDatabases {
    DatabaseServer postgres;
    Side left;
    Side right;

    @BeforeEach
    void startPools() throws Exception {
        left = side(Vendor.POSTGRESQL);
        right = side(Vendor.POSTGRESQL);
        postgres = left.server;
    }

    int inDoubt() throws SQLException {
        return left.prepared().size();
    }
}
