package io.bucketpool.jdbc.internal.connect;

import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Collections;
import java.util.concurrent.Callable;

/**
 * Deregisters the drivers of its own class loader. It runs inside a {@link DriverLoader}, so it may use only the JDK.
 */
final class Deregistration implements Callable<Boolean> {
    @Override
    public Boolean call() throws SQLException {
        // Listing initialises this loader's copy of any driver that is registered elsewhere, which then registers too.
        DriverManager.getDrivers();
        for (Driver driver : Collections.list(DriverManager.getDrivers())) {
            if (driver.getClass().getClassLoader() == getClass().getClassLoader()) {
                DriverManager.deregisterDriver(driver);
            }
        }
        return true;
    }
}
