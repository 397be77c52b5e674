package io.bucketpool.jdbc.handles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.jdbc.internal.JdbcPool;
import io.bucketpool.jdbc.internal.handle.GuardedWrapper;
import io.bucketpool.jdbc.internal.handle.Inside;
import io.bucketpool.jdbc.internal.handle.MovableHandle;
import io.bucketpool.jdbc.internal.handle.PlainHandle;
import io.bucketpool.testing.jdbc.FakeDriver;
import io.bucketpool.testing.jdbc.Pools;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Blob;
import java.sql.CallableStatement;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.NClob;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Struct;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls every method of every wrapper, by reflection, so that none can be forgotten. */
@Timeout(60)
class WrappersTest {
    /** These neither fail nor reach the driver once the handle is closed. */
    private static final Set<String> QUIET =
            Set.of("close", "free", "isClosed", "isValid", "abort", "beginRequest", "endRequest");

    private static final Set<String> CONSTANT = Set.of("getDriverMajorVersion", "getDriverMinorVersion");

    private final FakeDriver driver = new FakeDriver();
    private final Pools pools = new Pools();
    private final JdbcPool pool = pools.start(driver.url);

    @AfterEach
    void closeAll() throws SQLException {
        pools.close();
        driver.close();
    }

    static List<Class<?>> types() {
        return List.of(
                Connection.class,
                Statement.class,
                PreparedStatement.class,
                CallableStatement.class,
                ResultSet.class,
                DatabaseMetaData.class,
                ResultSetMetaData.class,
                ParameterMetaData.class,
                Savepoint.class,
                Array.class,
                Blob.class,
                Clob.class,
                NClob.class,
                SQLXML.class,
                Ref.class,
                Struct.class);
    }

    @ParameterizedTest
    @MethodSource("types")
    void afterCloseEveryMethodRefusesOrIgnoresWork(Class<?> type) throws Exception {
        Connection handle = pool.getConnection();
        Object wrapper = obtain(handle, type);
        handle.close();
        try (Connection next = pool.getConnection()) {
            driver.calls.clear();
            for (Method method : methods(type)) {
                Throwable thrown = catchThrowable(() -> invoke(wrapper, method));
                if (QUIET.contains(method.getName()) || isKept(method)) {
                    assertThat(thrown).as("%s", method).isNull();
                } else if (wrapper instanceof Blob || wrapper instanceof Clob || wrapper instanceof SQLXML) {
                    assertThat(thrown)
                            .as("%s", method)
                            .isInstanceOf(SQLException.class)
                            .hasMessageContaining("is closed. Read or save it in the transaction that loaded it");
                } else {
                    assertThat(thrown)
                            .as("%s", method)
                            .isInstanceOf(SQLException.class)
                            .hasMessage("The connection is closed");
                }
            }
            assertThat(wrapper.toString()).contains("closed");
            assertThat(driver.calls).isEmpty();
            assertThat(next.isClosed()).isFalse();
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void everyMethodReachesItsNamesakeAndReturnsNothingUnwrapped(Class<?> type) throws Throwable {
        try (Connection handle = pool.getConnection()) {
            Object wrapper = obtain(handle, type);
            for (Method method : working(type)) {
                driver.calls.clear();
                Object result = invoke(wrapper, method);
                assertThat(driver.calls).contains(type.getSimpleName() + "." + method.getName());
                if (types().contains(method.getReturnType())) {
                    assertThat(result).as("%s", method).isInstanceOf(GuardedWrapper.class);
                } else if (result instanceof Closeable) {
                    assertThat(result.getClass().getEnclosingClass())
                            .as("%s", method)
                            .isEqualTo(Inside.STREAMS);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void aFatalErrorFromAnyMethodIsNoticed(Class<?> type) throws Exception {
        // Only the error check scrubs, so a masked message shows that the error went through it.
        JdbcPool secretive = pools.start(driver.url, "password", "marker");
        try (Connection handle = secretive.getConnection()) {
            Object wrapper = obtain(handle, type);
            for (Method method : working(type)) {
                driver.fail(
                        type.getSimpleName() + "." + method.getName(),
                        new SQLClientInfoException("lost marker", "08006", Map.of()));
                assertThatThrownBy(() -> invoke(wrapper, method))
                        .as("%s", method)
                        .isInstanceOf(SQLException.class)
                        .hasMessageEndingWith("lost ****");
            }
        }
    }

    /** Frameworks look a connection's methods up on its class. */
    @ParameterizedTest
    @ValueSource(classes = {PlainHandle.class, MovableHandle.class})
    void everyMethodOfAConnectionCanBeCalledThroughItsClass(Class<?> handle) throws Exception {
        for (Method method : Connection.class.getMethods()) {
            Method found = handle.getMethod(method.getName(), method.getParameterTypes());
            assertThat(found.getDeclaringClass()).as("%s", found).isPublic();
        }
    }

    /** Frameworks make proxies, in class loaders of their own, with all the interfaces that an object has. */
    @ParameterizedTest
    @MethodSource("types")
    void aProxyCanHaveEveryInterfaceOfAWrapper(Class<?> type) throws Exception {
        try (Connection handle = pool.getConnection()) {
            Class<?>[] all =
                    interfacesOf(obtain(handle, type).getClass()).distinct().toArray(Class<?>[]::new);
            ClassLoader theirs = new ClassLoader(getClass().getClassLoader()) {};
            assertThat(Proxy.newProxyInstance(theirs, all, (proxy, method, arguments) -> "proxy"))
                    .isInstanceOf(type);
        }
    }

    @Test
    void streamsRefuseWorkAfterClose() throws Exception {
        Connection handle = pool.getConnection();
        InputStream input = handle.createBlob().getBinaryStream();
        OutputStream output = handle.createBlob().setBinaryStream(1);
        Reader reader = handle.createClob().getCharacterStream();
        Writer writer = handle.createClob().setCharacterStream(1);
        handle.close();
        for (Closeable call : List.<Closeable>of(
                input::read,
                input::readAllBytes,
                input::available,
                input::reset,
                () -> input.skip(1),
                () -> output.write(1),
                () -> output.write(new byte[1]),
                output::flush,
                reader::read,
                reader::ready,
                reader::reset,
                () -> reader.skip(1),
                () -> reader.mark(1),
                () -> writer.write("a"),
                writer::flush)) {
            assertThatThrownBy(call::close).isInstanceOf(IOException.class).hasMessage("The connection is closed");
        }
    }

    @Test
    void theDriverGetsItsOwnObjectsBackEvenInsideArrays() throws Exception {
        Blob own = driver.make(Blob.class);
        List<Object> received = new ArrayList<>();
        driver.on("Connection.createBlob", arguments -> own);
        driver.on("PreparedStatement.setObject", arguments -> received.add(arguments[1]));
        try (Connection handle = pool.getConnection()) {
            Blob[] wrapped = {handle.createBlob()};
            handle.prepareStatement("").setObject(1, wrapped[0]);
            handle.prepareStatement("").setObject(1, wrapped);
            assertThat(received.get(0)).isSameAs(own);
            assertThat(((Blob[]) received.get(1))[0]).isSameAs(own);
            assertThat(wrapped[0]).isInstanceOf(GuardedWrapper.class);
        }
    }

    @Test
    void anArgumentFromAClosedHandleIsRefused() throws Exception {
        Savepoint stale;
        try (Connection first = pool.getConnection()) {
            stale = first.setSavepoint();
        }
        try (Connection next = pool.getConnection()) {
            assertThatThrownBy(() -> next.rollback(stale)).hasMessageContaining("now closed");
        }
    }

    /** The fake driver has no text to keep. */
    private static boolean isKept(Method method) {
        return method.getDeclaringClass() == DatabaseMetaData.class
                && method.getParameterCount() == 0
                && method.getReturnType().isPrimitive()
                && !method.getName().matches("getMax.*|getDefaultTransactionIsolation|isReadOnly");
    }

    private static Stream<Class<?>> interfacesOf(Class<?> type) {
        Stream<Class<?>> inherited = Stream.concat(
                        Stream.of(type.getInterfaces()), Stream.ofNullable(type.getSuperclass()))
                .flatMap(WrappersTest::interfacesOf);
        return type.isInterface() ? Stream.concat(Stream.of(type), inherited) : inherited;
    }

    private static List<Method> methods(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> !CONSTANT.contains(method.getName()))
                .toList();
    }

    private static List<Method> working(Class<?> type) {
        return methods(type).stream()
                .filter(method ->
                        !QUIET.contains(method.getName()) && method.getDeclaringClass() != java.sql.Wrapper.class)
                .toList();
    }

    private Object invoke(Object wrapper, Method method) throws Throwable {
        try {
            return method.invoke(
                    wrapper,
                    Stream.of(method.getParameterTypes()).map(driver::valueOf).toArray());
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static Object obtain(Connection handle, Class<?> type) throws SQLException {
        return switch (type.getSimpleName()) {
            case "Connection" -> handle;
            case "Statement" -> handle.createStatement();
            case "PreparedStatement" -> handle.prepareStatement("");
            case "CallableStatement" -> handle.prepareCall("");
            case "ResultSet" -> handle.createStatement().executeQuery("");
            case "DatabaseMetaData" -> handle.getMetaData();
            case "ResultSetMetaData" -> handle.prepareStatement("").getMetaData();
            case "ParameterMetaData" -> handle.prepareStatement("").getParameterMetaData();
            case "Savepoint" -> handle.setSavepoint();
            case "Array" -> handle.createArrayOf("", null);
            case "Blob" -> handle.createBlob();
            case "Clob" -> handle.createClob();
            case "NClob" -> handle.createNClob();
            case "SQLXML" -> handle.createSQLXML();
            case "Ref" -> handle.prepareCall("").getRef(1);
            default -> handle.createStruct("", null);
        };
    }
}
