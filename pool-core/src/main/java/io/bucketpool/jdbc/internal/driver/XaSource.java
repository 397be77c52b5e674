package io.bucketpool.jdbc.internal.driver;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.credentials.Credentials;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.XAConnection;
import javax.sql.XADataSource;
import org.jspecify.annotations.Nullable;

/** A driver's XA data source, configured through its setters. Errors may hold secrets. */
public final class XaSource {
    private static final Map<Class<?>, Function<String, Object>> PARSERS = Map.of(
            String.class, text -> text,
            short.class, Short::valueOf,
            int.class, Integer::valueOf,
            Integer.class, Integer::valueOf,
            long.class, Long::valueOf,
            Long.class, Long::valueOf,
            boolean.class, XaSource::parseBoolean,
            Boolean.class, XaSource::parseBoolean);

    private final XADataSource dataSource;

    @GuardedBy("this")
    private Map<String, String> limits = Map.of();

    public XaSource(XADataSource dataSource, String url, JdbcSettings.Source source, Credentials credentials) {
        this.dataSource = dataSource;
        Dialects.ofUrl(url)
                .dataSourceProperties(url)
                .forEach((name, value) -> set(name, value, name.equals("url") ? name : "url's property " + name));
        source.driverProperties().forEach((name, value) -> set(name, value, "driverProperties entry " + name));
        if (credentials.user() != null && credentials.password() == null && credentials.store() == null) {
            set("user", credentials.user(), "user");
        }
    }

    static boolean hasSetter(XADataSource dataSource, String property) {
        return methods(dataSource, "set" + property, 1).findAny().isPresent();
    }

    public XAConnection connect(@Nullable String user, @Nullable String password, Map<String, String> loginLimits)
            throws SQLException {
        limit(loginLimits);
        return password == null ? dataSource.getXAConnection() : dataSource.getXAConnection(user, password);
    }

    /** Other connects are reading the data source, so it is changed only when the timeout has. */
    private synchronized void limit(Map<String, String> wanted) {
        if (!wanted.equals(limits)) {
            wanted.forEach((name, value) -> set(name, value, name));
            limits = wanted;
        }
    }

    private void set(String property, String value, String what) {
        Optional<Method> setter = methods(dataSource, "set" + property, 1)
                .filter(method -> PARSERS.containsKey(method.getParameterTypes()[0]))
                .min(Comparator.comparing((Method method) -> method.getParameterTypes()[0] != String.class)
                        .thenComparing(Method::toString));
        if (setter.isPresent()) {
            invoke(setter.get(), what, parse(value, setter.get().getParameterTypes()[0], what));
        } else {
            // Oracle's has setters for only a few of its driver's properties, and this for the rest.
            Method general = methods(dataSource, "setConnectionProperty", 2)
                    .findAny()
                    .orElseThrow(() -> new IllegalArgumentException(
                            what + " is refused: " + dataSource.getClass().getName() + " has no setter for it"));
            invoke(general, what, property, value);
        }
    }

    private static Stream<Method> methods(XADataSource dataSource, String name, int parameters) {
        return Arrays.stream(dataSource.getClass().getMethods())
                .filter(method -> method.getName().equalsIgnoreCase(name) && method.getParameterCount() == parameters);
    }

    private void invoke(Method setter, String what, Object... arguments) {
        try {
            setter.invoke(dataSource, arguments);
        } catch (InvocationTargetException e) {
            throw new IllegalArgumentException(what + " is refused by the driver: " + e.getCause(), e);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(what + " is refused: its setter is not accessible", e);
        }
    }

    private static Object parse(String value, Class<?> type, String what) {
        try {
            return Objects.requireNonNull(PARSERS.get(type)).apply(value);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(what + " is refused: it must be of type " + type.getSimpleName(), e);
        }
    }

    private static Boolean parseBoolean(String text) {
        if (!text.equalsIgnoreCase("true") && !text.equalsIgnoreCase("false")) {
            throw new IllegalArgumentException("neither true nor false");
        }
        return Boolean.valueOf(text);
    }
}
