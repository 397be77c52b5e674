package io.bucketpool.jdbc.sessions;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.metrics.internal.PoolMetrics;
import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import javax.management.JMException;
import org.junit.jupiter.api.Test;

/** What the MBean and the metrics say of sessions. */
class SessionViewsTest {
    @Test
    void resetsAreCountedAndAProxyThatPreventsThemIsNamed() throws Exception {
        try (Postgres postgres = Postgres.launch();
                PgBouncer proxy = new PgBouncer(postgres, "transaction");
                Pools pools = new Pools()) {
            String[] login = {"user", postgres.user(), "password", postgres.password()};
            JdbcPool direct = setATenant(pools.start(postgres.createDatabase("views"), login));
            JdbcPool proxied = setATenant(pools.start(postgres.url(proxy.port(), "views"), login));

            assertThat(attribute(direct, "SessionResets")).isEqualTo(1L);
            assertThat(new PoolMetrics(direct.pool()).values().entrySet())
                    .filteredOn(series -> series.getKey().name().equals("bucketpool.session_resets"))
                    .extracting(series -> series.getValue().getAsDouble())
                    .containsExactly(1.0);
            assertThat(attribute(direct, "SessionProblem")).isEqualTo("");
            assertThat(attribute(proxied, "SessionProblem"))
                    .asString()
                    .contains("SET LOCAL")
                    .doesNotContain("MARKER");
        }
    }

    private static JdbcPool setATenant(JdbcPool pool) throws SQLException {
        try (Connection handle = pool.getConnection()) {
            Sql.execute(handle, "SET app.tenant = 'MARKER'");
        }
        return pool;
    }

    private static Object attribute(JdbcPool pool, String name) throws JMException {
        return ManagementFactory.getPlatformMBeanServer().getAttribute(Pools.mbean(pool), name);
    }
}
