package com.shop;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.sql.DataSource;

/** An application on H2 with slow and quick callers behind one DAO. Each request has a thread, so no test is on its stack. */
public final class Shop {
    private final DataSource dataSource;

    public Shop(DataSource dataSource) throws Exception {
        this.dataSource = dataSource;
        request(this::install).get();
    }

    /** Starts reports that run until they are cancelled. */
    public List<Future<?>> monthlyReports(int count) {
        return Stream.<Future<?>>generate(() -> request(new Reports()::monthly))
                .limit(count)
                .toList();
    }

    /** Starts another kind of report that runs until it is cancelled. */
    public Future<?> yearlyReport() {
        return request(new Reports()::yearly);
    }

    /** How many reports H2 has begun. It forgets a cancel that comes before that. */
    public static long reportsBegun() {
        return Thread.getAllStackTraces().values().stream()
                .map(Arrays::toString)
                .filter(stack -> stack.contains("Select.queryFlat") && stack.contains(Reports.class.getName()))
                .count();
    }

    /** Returns when the order has been placed, which takes two quick borrows. */
    public void placeOrder() throws Exception {
        request(new Orders()::place).get();
    }

    /** Borrows a connection, runs a statement, and never returns it. */
    public void leak() throws Exception {
        request(new Orders()::forget).get();
    }

    private final class Reports {
        boolean monthly() throws SQLException {
            return run("SELECT X, PAUSE(MOD(X, 1) + 1) FROM SYSTEM_RANGE(1, 1000000)");
        }

        boolean yearly() throws SQLException {
            return run("SELECT PAUSE(MOD(X, 1) + 1) AS YEARLY FROM SYSTEM_RANGE(1, 1000000)");
        }
    }

    private final class Orders {
        boolean place() throws SQLException {
            return check() && insert();
        }

        boolean check() throws SQLException {
            return run("SELECT 1");
        }

        boolean insert() throws SQLException {
            return run("SELECT 2");
        }

        boolean forget() throws SQLException {
            return dataSource.getConnection().createStatement().execute("SELECT 'MARKER' AS FORGOTTEN");
        }
    }

    private boolean install() throws SQLException {
        return run("CREATE ALIAS PAUSE FOR 'java.lang.Thread.sleep(long)'");
    }

    private boolean run(String sql) throws SQLException {
        try (Connection connection = dataSource.getConnection();
                Statement statement = connection.createStatement()) {
            return statement.execute(sql);
        }
    }

    private static Future<?> request(Callable<?> work) {
        FutureTask<?> task = new FutureTask<>(work);
        Thread thread = new Thread(task, "request");
        thread.setDaemon(true);
        thread.start();
        return task;
    }
}
