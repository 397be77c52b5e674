package io.bucketpool.jdbc.internal.driver;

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
    public Boolean call() throws SQLException, ReflectiveOperationException {
        // Listing initialises this loader's copy of any driver that is registered elsewhere, which then registers too.
        DriverManager.getDrivers();
        for (Driver driver : Collections.list(DriverManager.getDrivers())) {
            if (driver.getClass().getClassLoader() == getClass().getClassLoader()) {
                DriverManager.deregisterDriver(driver);
            }
        }
        stopMySqlCleaner();
        return true;
    }

    /** Connector/J starts this thread once and for good, and it would keep the loader alive. */
    private void stopMySqlCleaner() throws ReflectiveOperationException {
        ClassLoader loader = getClass().getClassLoader();
        String cleaner = "com.mysql.cj.jdbc.AbandonedConnectionCleanupThread";
        if (loader.getResource(cleaner.replace('.', '/') + ".class") != null) {
            loader.loadClass(cleaner).getMethod("uncheckedShutdown").invoke(null);
        }
    }
}
