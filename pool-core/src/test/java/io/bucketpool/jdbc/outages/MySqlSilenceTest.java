package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MySql;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "bucketpool.full", matches = "true")
class MySqlSilenceTest extends MariaDbSilenceTest {
    @Override
    DatabaseServer launch() {
        return MySql.launch();
    }
}
