package io.bucketpool.rar.xa;

import io.bucketpool.internal.function.Call;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.postgresql.xa.PGXADataSource;

/** PostgreSQL's driver, in which a test can replace the methods of connections and XA resources, by name. */
public final class MisbehavingXaDataSource extends PGXADataSource {

    private static final long serialVersionUID = 1L;

    /** Each replacement is given the real call. */
    static final Map<String, Call<Callable<Object>, Object, Exception>> REPLACED = new ConcurrentHashMap<>();

    /** Those made on XA resources, each with its arguments. */
    static final List<String> CALLS = new CopyOnWriteArrayList<>();

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        return (XAConnection) wrap(XAConnection.class, super.getXAConnection(user, password));
    }

    private static Object wrap(Class<?> type, Object target) {
        return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
            if (type == XAResource.class) {
                CALLS.add(method.getName() + Arrays.toString(arguments));
            }
            Object result =
                    REPLACED.getOrDefault(method.getName(), Callable::call).on(() -> call(target, method, arguments));
            Class<?> kind = method.getReturnType();
            return kind == XAResource.class || kind == Connection.class ? wrap(kind, result) : result;
        });
    }

    private static Object call(Object target, Method method, Object[] arguments) throws Exception {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw (Exception) e.getCause();
        }
    }
}
