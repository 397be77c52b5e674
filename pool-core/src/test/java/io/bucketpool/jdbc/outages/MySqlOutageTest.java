package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MySql;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

@EnabledIfSystemProperty(named = "bucketpool.full", matches = "true")
class MySqlOutageTest extends MariaDbOutageTest {
    @Override
    DatabaseServer launch() {
        return MySql.launch();
    }

    @Override
    String driverPackage() {
        return "com.mysql.";
    }

    @Override
    String xaDataSourceClass() {
        return "com.mysql.cj.jdbc.MysqlXADataSource";
    }

    @Override
    String forSeveralHosts() {
        return "?socketTimeout=5000";
    }
}
