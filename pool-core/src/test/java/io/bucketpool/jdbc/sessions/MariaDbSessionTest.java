package io.bucketpool.jdbc.sessions;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;

class MariaDbSessionTest extends MySqlFamilySessionContract {
    @Override
    DatabaseServer launch(String... options) {
        return MariaDb.launch(options);
    }

    @Override
    String xaDataSourceClass() {
        return "org.mariadb.jdbc.MariaDbDataSource";
    }

    @Override
    String ownOption() {
        return "returnMultiValuesGeneratedIds=true";
    }

    @Override
    String statementCache() {
        return "useServerPrepStmts=true";
    }
}
