package io.bucketpool.rar.xa;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Postgres;

/** A driver and its database server. Each server starts when a test first needs it, and stops with the JVM. */
enum Vendor {
    POSTGRESQL("postgresql", "org.postgresql.xa.PGXADataSource"),
    MARIADB("mariadb", "org.mariadb.jdbc.MariaDbDataSource"),
    /** MySQL's driver, on the MariaDB server. */
    CONNECTOR_J("mysql", "com.mysql.cj.jdbc.MysqlXADataSource"),
    MYSQL("mysql", "com.mysql.cj.jdbc.MysqlXADataSource");

    private static Postgres postgres;
    private static MariaDb mariaDb;
    private static MySql mySql;

    final String xaDataSourceClass;
    private final String scheme;

    Vendor(String scheme, String xaDataSourceClass) {
        this.scheme = scheme;
        this.xaDataSourceClass = xaDataSourceClass;
    }

    DatabaseServer server() {
        if (this == POSTGRESQL) {
            postgres = postgres == null ? Postgres.launch() : postgres;
            return postgres;
        }
        if (this == MYSQL) {
            mySql = mySql == null ? MySql.launch() : mySql;
            return mySql;
        }
        mariaDb = mariaDb == null ? MariaDb.launch() : mariaDb;
        return mariaDb;
    }

    String url(DatabaseServer server, int port, String database) {
        return server.url(port, database).replaceFirst("^jdbc:\\w+", "jdbc:" + scheme);
    }

    /** What makes a conflict end the transaction, and soon. */
    String strictSession() {
        return switch (this) {
            case POSTGRESQL -> "SET deadlock_timeout = '10ms'";
            case MYSQL -> "";
            default -> "SET innodb_snapshot_isolation = ON";
        };
    }
}
