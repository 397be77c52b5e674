package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MySql;
import org.junit.jupiter.api.Tag;

@Tag("deep")
class MySqlOutageTest extends MySqlFamilyOutageContract {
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
