package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MySql;
import org.junit.jupiter.api.Tag;

@Tag("deep")
class MySqlSilenceTest extends MariaDbSilenceTest {
    @Override
    DatabaseServer launch() {
        return MySql.launch();
    }
}
