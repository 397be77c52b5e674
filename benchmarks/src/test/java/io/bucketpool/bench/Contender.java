package io.bucketpool.bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.agroal.api.AgroalDataSource;
import io.agroal.api.configuration.supplier.AgroalDataSourceConfigurationSupplier;
import io.bucketpool.jdbc.BucketDataSource;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import javax.sql.DataSource;

/** The pools that are compared. Each is told its sizes and its driver, and keeps its defaults for all else. */
public enum Contender {
    BUCKETPOOL("Bucketpool") {
        @Override
        DataSource start(String name, Source source, int least, int most) {
            return new BucketDataSource(settings(name, source, least, most));
        }
    },
    HIKARICP("HikariCP") {
        @Override
        DataSource start(String name, Source source, int least, int most) {
            HikariConfig config = new HikariConfig();
            config.setPoolName(name);
            config.setJdbcUrl(source.url());
            config.setDriverClassName(source.driver().getName());
            config.setMinimumIdle(least);
            config.setMaximumPoolSize(most);
            return new HikariDataSource(config);
        }
    },
    AGROAL("Agroal") {
        @Override
        DataSource start(String name, Source source, int least, int most) throws SQLException {
            return AgroalDataSource.from(new AgroalDataSourceConfigurationSupplier()
                    .connectionPoolConfiguration(pool -> pool.initialSize(least)
                            .minSize(least)
                            .maxSize(most)
                            .connectionFactoryConfiguration(factory ->
                                    factory.jdbcUrl(source.url()).connectionProviderClass(source.driver()))));
        }
    };

    /** A database, with any credentials in its URL. */
    record Source(String url, Class<? extends Driver> driver) implements Serializable {}

    final String title;

    Contender(String title) {
        this.title = title;
    }

    /** A pool that opens {@code least} connections and may grow to {@code most}. Bucketpool grows by that many. */
    abstract DataSource start(String name, Source source, int least, int most) throws SQLException;

    /** On the driver that does nothing. */
    final DataSource start(String name, int least, int most, long connectMillis) throws SQLException {
        return start(name, new Source(NullDriver.url(connectMillis), NullDriver.class), least, most);
    }

    static Properties settings(String name, Source source, int least, int most) {
        Properties settings = new Properties();
        settings.put("poolName", name);
        settings.put("url", source.url());
        settings.put("driverClass", source.driver().getName());
        settings.put("maxPoolSize", most);
        if (least < most) {
            settings.put("bucketSize", least);
        }
        return settings;
    }

    /** As {@link #start}, once this many are open and have had a moment to reach the pool. */
    final DataSource startAndAwait(int open, String name, int least, int most, long connectMillis) throws Exception {
        NullDriver.OPEN.set(0);
        DataSource pool = start(name, least, most, connectMillis);
        while (NullDriver.OPEN.get() < open) {
            Thread.sleep(5);
        }
        Thread.sleep(20);
        return pool;
    }

    /** A pool at its maximum, with every connection open and idle. */
    final DataSource startFull(String name, int size) throws Exception {
        // A borrow that races Agroal's first connects can wait for ever.
        DataSource pool = startAndAwait(this == AGROAL ? size : 0, name, size, size, 0);
        for (Connection connection : borrow(pool, size)) {
            connection.close();
        }
        return pool;
    }

    static List<Connection> borrow(DataSource pool, int count) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(pool.getConnection());
        }
        return held;
    }

    static void stop(DataSource pool) throws Exception {
        ((AutoCloseable) pool).close();
    }
}
