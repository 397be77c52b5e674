package io.bucketpool.console.remote;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.bucketpool.console.RunningPool;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import javax.management.Attribute;
import javax.management.AttributeList;
import javax.management.MBeanServerConnection;
import javax.management.openmbean.CompositeData;
import javax.management.openmbean.CompositeDataSupport;
import javax.management.openmbean.CompositeType;
import javax.management.openmbean.OpenDataException;
import javax.management.openmbean.OpenType;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** A real pool, seen through a connection that takes away what an older release would lack. */
class OtherReleaseTest {
    @AutoClose
    private final RunningPool orders = new RunningPool("orders");

    @Test
    void aPoolThatLacksAnItemIsNamedAsOfAnotherRelease() {
        Pool older = through((proxy, method, arguments) -> {
            Object answer = method.invoke(ManagementFactory.getPlatformMBeanServer(), arguments);
            if (answer instanceof AttributeList values) {
                for (int i = 0; i < values.size(); i++) {
                    Attribute attribute = values.asList().get(i);
                    if (attribute.getName().equals("Snapshot")) {
                        values.set(i, new Attribute("Snapshot", without("lendable", (CompositeData)
                                attribute.getValue())));
                    }
                }
            }
            return answer;
        });

        assertOfAnotherRelease(older::read);
    }

    @Test
    void soIsOneThatLacksAnAttribute() {
        assertOfAnotherRelease(lacking("LiveCredentials")::read);
    }

    @Test
    void soIsOneThatLacksAnOperation() {
        Pool older = lacking("flush");

        assertOfAnotherRelease(older::flush);
        assertThat(older.suspend()).startsWith("Suspended");
    }

    private static Pool lacking(String name) {
        UnaryOperator<String> rename = asked -> asked.equals(name) ? "unknown" : asked;
        return through((proxy, method, arguments) -> {
            if (arguments.length > 1 && arguments[1] instanceof String one) {
                arguments[1] = rename.apply(one);
            } else if (arguments.length > 1 && arguments[1] instanceof String[] several) {
                arguments[1] = Stream.of(several).map(rename).toArray(String[]::new);
            }
            try {
                return method.invoke(ManagementFactory.getPlatformMBeanServer(), arguments);
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        });
    }

    private static Pool through(InvocationHandler connection) {
        Class<?>[] type = {MBeanServerConnection.class};
        return new Server(
                        (MBeanServerConnection) Proxy.newProxyInstance(Server.class.getClassLoader(), type, connection))
                .pool("orders");
    }

    private static CompositeData without(String item, CompositeData whole) throws OpenDataException {
        CompositeType type = whole.getCompositeType();
        String[] kept = type.keySet().stream().filter(key -> !key.equals(item)).toArray(String[]::new);
        OpenType<?>[] types = Stream.of(kept).map(type::getType).toArray(OpenType<?>[]::new);
        return new CompositeDataSupport(
                new CompositeType(type.getTypeName(), type.getDescription(), kept, kept, types),
                kept,
                whole.getAll(kept));
    }

    private static void assertOfAnotherRelease(ThrowingCallable call) {
        Failure failure = Failure.of(catchThrowable(call));

        assertThat(failure.kind()).isEqualTo(Failure.Kind.REFUSED);
        assertThat(failure).hasMessageContaining("another release");
    }
}
