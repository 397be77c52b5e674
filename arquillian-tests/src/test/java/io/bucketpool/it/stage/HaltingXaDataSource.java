package io.bucketpool.it.stage;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.SQLException;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import org.postgresql.xa.PGXADataSource;

/**
 * PostgreSQL's driver, with a way to crash the server. With the system property {@code halt.commit} at 2, the JVM halts
 * just before the second commit from then on, whichever pool it is for. Likewise {@code halt.prepare}.
 */
public final class HaltingXaDataSource extends PGXADataSource {
    private static final long serialVersionUID = 1L;

    @Override
    public XAConnection getXAConnection(String user, String password) throws SQLException {
        return watched(XAConnection.class, super.getXAConnection(user, password));
    }

    private static <T> T watched(Class<T> type, Object target) {
        ClassLoader loader = HaltingXaDataSource.class.getClassLoader();
        return type.cast(Proxy.newProxyInstance(loader, new Class<?>[] {type}, (proxy, method, arguments) -> {
            countDown(method);
            try {
                Object result = method.invoke(target, arguments);
                return method.getName().equals("getXAResource") ? watched(XAResource.class, result) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }

    private static void countDown(Method method) {
        String property = "halt." + method.getName();
        Integer left = Integer.getInteger(property);
        if (left != null && left == 1) {
            Runtime.getRuntime().halt(1);
        } else if (left != null) {
            System.setProperty(property, String.valueOf(left - 1));
        }
    }
}
