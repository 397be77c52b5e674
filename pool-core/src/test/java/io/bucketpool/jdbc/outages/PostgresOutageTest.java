package io.bucketpool.jdbc.outages;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.testing.jdbc.Sql.query;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.internal.text.BorrowId;
import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("usual")
class PostgresOutageTest extends OutageContract {
    @Override
    DatabaseServer launch() {
        return Postgres.launch();
    }

    @Override
    String driverPackage() {
        return "org.postgresql.";
    }

    @Override
    String xaDataSourceClass() {
        return "org.postgresql.xa.PGXADataSource";
    }

    @Override
    String plainLogin() {
        return "sslmode=disable";
    }

    @Override
    String createUserSql(String user, String password) {
        return "CREATE ROLE " + user + " LOGIN PASSWORD '" + password + "'";
    }

    @Override
    String limitConnectionsSql(String user, int most) {
        return "ALTER ROLE " + user + " CONNECTION LIMIT " + most;
    }

    @Override
    String makeReadOnlySql(String database) {
        return "ALTER DATABASE " + database + " SET default_transaction_read_only = on";
    }

    /** The driver keeps the borrower until its cancel has given up, which takes ten seconds. */
    @Test
    void abortReleasesABorrowerWhoseQueryGetsNoReply() throws Exception {
        JdbcPool pool = startWarm();
        Connection handle = pool.getConnection();
        Future<String> stuck = Pools.inBackground(() -> query(handle, "SELECT pg_sleep(600)"));
        try (Connection other = pool.getConnection()) {
            await().until(() -> query(other, "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'") != null);
        }
        relay.silence();

        operations(pool.pool()).abort(BorrowId.bare(Pools.id(handle)));

        assertThatThrownBy(() -> stuck.get(1, TimeUnit.MINUTES)).hasCauseInstanceOf(SQLException.class);
    }
}
