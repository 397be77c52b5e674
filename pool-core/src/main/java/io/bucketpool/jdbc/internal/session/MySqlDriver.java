package io.bucketpool.jdbc.internal.session;

import io.bucketpool.internal.function.Step;
import io.bucketpool.jdbc.internal.calls.DriverMethods;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;

/**
 * What a reset needs of the driver of MariaDB or MySQL. Their public resets will not do: one needs an option and loses the
 * character set, and the other leaves statements in its cache that the server has dropped.
 *
 * @param reset sends the protocol's reset, and has the driver forget the statements that it prepared
 * @param loginSql the statements that the driver was told to run after each login
 */
record MySqlDriver(Step<SQLException> reset, String loginSql) {

    /** Empty if the connection may stand for sessions on several hosts. */
    static Optional<MySqlDriver> of(Connection connection) throws ReflectiveOperationException, SQLException {
        return connection.getMetaData().getDriverName().startsWith("MariaDB")
                ? mariaDb(connection)
                : connectorJ(connection);
    }

    private static Optional<MySqlDriver> mariaDb(Connection connection)
            throws ReflectiveOperationException, SQLException {
        Object own = connection.unwrap(DriverMethods.type(connection, "org.mariadb.jdbc.Connection"));
        Object client = DriverMethods.get(own, "getClient");
        if (client.getClass().getSimpleName().contains("Replica")) {
            return Optional.empty();
        }
        Class<?> message = DriverMethods.type(connection, "org.mariadb.jdbc.message.ClientMessage");
        Object packet = DriverMethods.type(connection, "org.mariadb.jdbc.message.client.ResetPacket")
                .getField("INSTANCE")
                .get(null);
        Method execute = client.getClass().getMethod("execute", message, boolean.class);
        Method forgetStatements = DriverMethods.type(connection, "org.mariadb.jdbc.client.Context")
                .getMethod("resetPrepareCache");
        // A failover replaces the context, so it is asked for each time.
        Method context = client.getClass().getMethod("getContext");
        Object configuration = DriverMethods.get(client, "getContext", "getConf");
        return Optional.of(new MySqlDriver(
                () -> {
                    DriverMethods.call(execute, client, packet, false);
                    DriverMethods.call(forgetStatements, DriverMethods.call(context, client));
                },
                "SET " + text(configuration, "sessionVariables") + ";" + text(configuration, "initSql")));
    }

    private static Optional<MySqlDriver> connectorJ(Connection connection) throws ReflectiveOperationException {
        Object own = DriverMethods.get(connection, "getMultiHostSafeProxy");
        if (!own.getClass().getSimpleName().equals("ConnectionImpl")) {
            return Optional.empty();
        }
        Object session = DriverMethods.get(own, "getSession");
        Method reset = session.getClass().getMethod("resetSessionState");
        Map<?, ?> cache =
                DriverMethods.field(own, "serverSideStatementCache") instanceof Map<?, ?> made ? made : Map.of();
        Method reopen = DriverMethods.type(connection, "com.mysql.cj.jdbc.ServerPreparedStatement")
                .getDeclaredMethod("setClosed", boolean.class);
        reopen.setAccessible(true);
        Step<SQLException> step = () -> {
            // A cached statement counts as closed. Opened again and no longer poolable, it closes for good.
            for (Object cached : List.copyOf(cache.values())) {
                DriverMethods.call(reopen, cached, false);
                ((Statement) cached).setPoolable(false);
                ((Statement) cached).close();
            }
            DriverMethods.call(reset, session);
        };
        Properties properties = (Properties) DriverMethods.get(own, "getProperties");
        return Optional.of(new MySqlDriver(step, "SET " + properties.getProperty("sessionVariables", "")));
    }

    private static String text(Object configuration, String option) throws ReflectiveOperationException {
        return configuration.getClass().getMethod(option).invoke(configuration) instanceof String text ? text : "";
    }
}
