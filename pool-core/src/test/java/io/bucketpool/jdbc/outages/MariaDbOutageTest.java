package io.bucketpool.jdbc.outages;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;

class MariaDbOutageTest extends OutageContract {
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

    @Override
    String createUserSql(String user, String password) {
        return "CREATE USER " + user + " IDENTIFIED BY '" + password + "'";
    }

    @Override
    String limitConnectionsSql(String user, int most) {
        return "ALTER USER " + user + " WITH MAX_USER_CONNECTIONS " + Math.max(0, most);
    }

    @Override
    String makeReadOnlySql(String database) {
        return "SET GLOBAL read_only = 1";
    }
}
