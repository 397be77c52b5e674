package io.bucketpool.testing.jdbc;

import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.Writer;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;

/** A driver whose objects record each call and do nothing, unless a test says otherwise. */
public final class FakeDriver extends BareDriver implements AutoCloseable {
    public final String url = "jdbc:fake:" + UUID.randomUUID();
    public final List<String> calls = new CopyOnWriteArrayList<>();
    private final Map<String, Answer> answers = new ConcurrentHashMap<>();

    public interface Answer {
        Object to(Object[] arguments) throws Throwable;
    }

    public FakeDriver() {
        try {
            DriverManager.registerDriver(this);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** The call is named as in {@code Statement.execute}. */
    public void on(String call, Answer answer) {
        answers.put(call, answer);
    }

    public void fail(String call, Throwable error) {
        on(call, arguments -> {
            throw error;
        });
    }

    public <T> T make(Class<T> type) {
        AtomicReference<Object> autoCommit = new AtomicReference<>(true);
        return type.cast(Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    String call = type.getSimpleName() + "." + method.getName();
                    calls.add(call);
                    if (answers.containsKey(call)) {
                        return answers.get(call).to(arguments);
                    }
                    return switch (method.getName()) {
                        case "getAutoCommit" -> autoCommit.get();
                        case "setAutoCommit" -> autoCommit.getAndSet(arguments[0]);
                        case "isValid", "supportsTransactions" -> true;
                        case "toString" -> "fake";
                        default -> valueOf(method.getReturnType());
                    };
                }));
    }

    /** Some harmless value of a type. */
    public Object valueOf(Class<?> type) {
        if (type.isInterface() && type.getPackageName().equals("java.sql")) {
            return make(type);
        }
        if (type.isPrimitive() && type != void.class) {
            return java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0);
        }
        return Map.<Class<?>, Object>of(
                        InputStream.class,
                        new BufferedInputStream(new ByteArrayInputStream(new byte[100])),
                        OutputStream.class,
                        OutputStream.nullOutputStream(),
                        Reader.class,
                        new BufferedReader(new StringReader("text")),
                        Writer.class,
                        Writer.nullWriter(),
                        Executor.class,
                        (Executor) Runnable::run,
                        Class.class,
                        String.class)
                .get(type);
    }

    @Override
    public Connection connect(String url, Properties properties) throws SQLException {
        try {
            answers.getOrDefault("connect", arguments -> null).to(new Object[] {url, properties});
        } catch (SQLException | RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            throw new SQLException(e);
        }
        return make(Connection.class);
    }

    @Override
    public boolean acceptsURL(String candidate) {
        return candidate.startsWith(url);
    }

    @Override
    public void close() throws SQLException {
        DriverManager.deregisterDriver(this);
    }
}
