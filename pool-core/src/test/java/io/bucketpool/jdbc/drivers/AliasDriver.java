package io.bucketpool.jdbc.drivers;

import io.bucketpool.testing.jdbc.BareDriver;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Properties;

/** A wrapping driver that names the database neither in its URL nor in its metadata. Its URLs have the scheme backwards. */
public final class AliasDriver extends BareDriver {
    private static final String PREFIX = "jdbc:alias:";

    static String urlFor(String plain) {
        return PREFIX + turnScheme(plain.substring("jdbc:".length()));
    }

    @Override
    public boolean acceptsURL(String url) {
        return url.startsWith(PREFIX);
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        String plain = "jdbc:" + turnScheme(url.substring(PREFIX.length()));
        return wrap(Connection.class, DriverManager.getConnection(plain, properties));
    }

    private static String turnScheme(String url) {
        int end = url.indexOf(':');
        return new StringBuilder(url.substring(0, end)).reverse() + url.substring(end);
    }

    private static <T> T wrap(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(
                AliasDriver.class.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    try {
                        Object result = method.invoke(target, arguments);
                        if (result instanceof DatabaseMetaData metadata) {
                            return wrap(DatabaseMetaData.class, metadata);
                        }
                        return method.getName().equals("getDriverName") ? "Alias" : result;
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
