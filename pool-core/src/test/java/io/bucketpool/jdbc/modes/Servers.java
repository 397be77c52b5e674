package io.bucketpool.jdbc.modes;

import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.jdbc.Brand;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.Map;

/** One server of each brand, which starts when a test first needs it. */
final class Servers implements AutoCloseable {
    private final Map<Brand, DatabaseServer> started = new EnumMap<>(Brand.class);
    private int databases;

    DatabaseServer of(Brand brand) {
        return started.computeIfAbsent(brand, Brand::launch);
    }

    /** Returns its name. */
    String newDatabase(Brand brand) throws SQLException {
        String name = "modes" + ++databases;
        of(brand).createDatabase(name);
        return name;
    }

    String url(Brand brand, String database) {
        return Brand.url(of(brand), of(brand).port(), database);
    }

    @Override
    public void close() {
        started.values().forEach(DatabaseServer::close);
    }
}
