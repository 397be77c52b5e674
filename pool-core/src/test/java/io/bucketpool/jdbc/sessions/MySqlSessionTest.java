package io.bucketpool.jdbc.sessions;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MySql;

class MySqlSessionTest extends MySqlFamilySessionContract {
    @Override
    DatabaseServer launch(String... options) {
        return MySql.launch(options);
    }

    @Override
    String xaDataSourceClass() {
        return "com.mysql.cj.jdbc.MysqlXADataSource";
    }

    @Override
    String ownOption() {
        return "maxRows=2";
    }

    @Override
    String statementCache() {
        return "useServerPrepStmts=true;cachePrepStmts=true";
    }
}
