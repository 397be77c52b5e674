package io.bucketpool.rar.xa;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.internal.access.Internals;
import io.bucketpool.jdbc.internal.calls.Queries;
import jakarta.resource.spi.ManagedConnection;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What becomes of a session that SQL changed inside a two-phase transaction. */
class XaSessionTest extends RealDatabases {
    @ParameterizedTest
    @EnumSource
    void itIsSharedUntilTheTransactionEndsAndIsThenResetOnce(Vendor vendor) throws Exception {
        boolean postgres = vendor == Vendor.POSTGRESQL;
        String enter = postgres ? "SELECT set_config('app.tenant', 'alpha', false)" : "SET @tenant = 'alpha'";
        String tenant = postgres ? "SELECT nullif(current_setting('app.tenant', true), '')" : "SELECT @tenant";
        Side side = side(vendor);
        for (int id = 1; id <= 6; id++) {
            TRANSACTIONS.begin();
            ManagedConnection managed = side.managed();
            TRANSACTIONS.getTransaction().enlistResource(managed.getXAResource());
            try (Connection first = (Connection) managed.getConnection(null, null)) {
                assertThat(Queries.query(first, tenant)).isNull();
                Side.execute(first, enter);
            }
            try (Connection second = (Connection) managed.getConnection(null, null)) {
                assertThat(Queries.query(second, tenant)).isEqualTo("alpha");
                Side.insert(second, id);
            }
            assertThat(Internals.engine(side.pool()).sessionResets().count()).isEqualTo(id - 1);
            if (id % 3 == 0) {
                TRANSACTIONS.rollback();
            } else {
                commitAfter(() -> {});
            }
        }

        assertThat(side.stored()).containsExactly(1, 2, 4, 5);
        assertThat(Internals.engine(side.pool()).sessionResets().count()).isEqualTo(6);
        assertThat(side.pool().statistics().connects()).isLessThanOrEqualTo(2);
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB"})
    void sqlCannotEndTheServersTransaction(Vendor vendor) throws Exception {
        Side side = side(vendor);
        TRANSACTIONS.begin();
        try (Connection connection = side.enlist()) {
            Side.insert(connection, 1);
            for (String end : List.of("COMMIT", "rollback work")) {
                assertThatThrownBy(() -> Side.execute(connection, end))
                        .hasFieldOrPropertyWithValue("SQLState", "2D000");
            }
            Side.insert(connection, 2);
        }
        TRANSACTIONS.commit();

        assertThat(side.stored()).containsExactly(1, 2);
    }
}
