package io.bucketpool.it;

import static io.bucketpool.it.app.Patience.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.it.app.Jndi;
import io.bucketpool.it.app.Notes;
import io.bucketpool.it.app.PoolControls;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

public class LendingIT extends InServer {
    @Test
    void eachNameLeadsToItsOwnDatabaseByInjectionOrByLookup() throws Exception {
        assertThat(clerk.injectedDatabase()).isEqualTo("orders");
        assertThat(Notes.query(Jndi.pool("stock"), "SELECT current_database()")).isEqualTo("stock");
    }

    @Test
    void theServerNeitherCapsThePoolNorKeepsItsConnections() throws Exception {
        PoolControls pool = PoolControls.of("orders");
        List<Connection> taken = new ArrayList<>();
        Set<String> backends = new HashSet<>();
        try {
            while (taken.size() < 48) {
                taken.add(Jndi.pool("orders").getConnection());
                backends.add(Notes.query(taken.get(taken.size() - 1), "SELECT pg_backend_pid()"));
            }
            assertThat(backends).hasSize(48);
            assertThat(pool.count("InUse")).isEqualTo(48);
        } finally {
            for (Connection connection : taken) {
                connection.close();
            }
        }

        assertThat(pool.count("InUse")).isZero();
        pool.call("defragment");
        eventually().until(() -> Notes.sessions(witness, "orders") == 4);
    }
}
