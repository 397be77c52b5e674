package io.bucketpool.testing.jdbc;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.MariaDb;
import io.bucketpool.testing.MySql;
import io.bucketpool.testing.Postgres;
import java.sql.Driver;

/** A database server with its own driver. */
public enum Brand {
    POSTGRESQL("PostgreSQL", org.postgresql.Driver.class, org.postgresql.PGConnection.class),
    MARIADB("MariaDB", org.mariadb.jdbc.Driver.class, org.mariadb.jdbc.Connection.class),
    MYSQL("MySQL", com.mysql.cj.jdbc.Driver.class, com.mysql.cj.jdbc.JdbcConnection.class);

    public final String title;
    public final Class<? extends Driver> driver;

    /** What an application unwraps a connection to. */
    public final Class<?> connectionType;

    Brand(String title, Class<? extends Driver> driver, Class<?> connectionType) {
        this.title = title;
        this.driver = driver;
        this.connectionType = connectionType;
    }

    public DatabaseServer launch() {
        return switch (this) {
            case POSTGRESQL -> Postgres.launch();
            case MARIADB -> MariaDb.launch();
            case MYSQL -> MySql.launch();
        };
    }

    /** A database's URL through a port, such as a relay's, with the login in it. */
    public static String url(DatabaseServer server, int port, String database) {
        return server.url(port, database) + "?user=" + server.user() + "&password=" + server.password();
    }
}
