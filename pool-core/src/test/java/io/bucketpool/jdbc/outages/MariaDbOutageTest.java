package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import org.junit.jupiter.api.Tag;

@Tag("usual")
class MariaDbOutageTest extends MySqlFamilyOutageContract {
    @Override
    DatabaseServer launch() {
        return MariaDb.launch();
    }

    @Override
    String driverPackage() {
        return "org.mariadb.";
    }

    @Override
    String xaDataSourceClass() {
        return "org.mariadb.jdbc.MariaDbDataSource";
    }
}
