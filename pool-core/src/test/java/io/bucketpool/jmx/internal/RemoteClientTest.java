package io.bucketpool.jmx.internal;

import static io.bucketpool.jmx.internal.PublishedPool.SERVER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.rmi.server.RMIServerSocketFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.Attribute;
import javax.management.JMX;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanInfo;
import javax.management.MBeanServerConnection;
import javax.management.Notification;
import javax.management.ObjectName;
import javax.management.openmbean.OpenType;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXConnectorServer;
import javax.management.remote.JMXConnectorServerFactory;
import javax.management.remote.JMXServiceURL;
import javax.management.remote.rmi.RMIConnectorServer;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** What a client with none of our classes gets through a real connector. */
class RemoteClientTest {
    private static JMXConnectorServer server;
    private static JMXConnector connector;
    private static MBeanServerConnection client;

    @AutoClose
    private final PublishedPool orders = new PublishedPool("remote");

    @BeforeAll
    static void connect() throws IOException {
        System.setProperty("java.rmi.server.hostname", "127.0.0.1");
        RMIServerSocketFactory loopback = port -> new ServerSocket(port, 0, InetAddress.getByName("127.0.0.1"));
        server = JMXConnectorServerFactory.newJMXConnectorServer(
                new JMXServiceURL("service:jmx:rmi://127.0.0.1"),
                Map.of(RMIConnectorServer.RMI_SERVER_SOCKET_FACTORY_ATTRIBUTE, loopback),
                SERVER);
        server.start();
        connector = JMXConnectorFactory.connect(server.getAddress());
        client = connector.getMBeanServerConnection();
    }

    @AfterAll
    static void disconnect() throws IOException {
        connector.close();
        server.stop();
    }

    @Test
    void everyAttributeIsOfItsDeclaredOpenType() throws Exception {
        orders.borrow(3);
        for (ObjectName name : List.of(orders.name, orders.bucketAt(1))) {
            MBeanInfo info = client.getMBeanInfo(name);
            assertThat(info.getDescriptor().getFieldValue(JMX.MXBEAN_FIELD)).isEqualTo("true");
            assertOnlyJdkClassesIn(info);
            for (MBeanAttributeInfo attribute : info.getAttributes()) {
                Object value = client.getAttribute(name, attribute.getName());
                OpenType<?> type = (OpenType<?>) attribute.getDescriptor().getFieldValue(JMX.OPEN_TYPE_FIELD);

                assertThat(type.isValue(value)).as(attribute.getName()).isTrue();
                assertOnlyJdkClassesIn(value);
            }
            String[] all = Arrays.stream(info.getAttributes())
                    .map(MBeanAttributeInfo::getName)
                    .toArray(String[]::new);
            assertThat(client.getAttributes(name, all)).hasSameSizeAs(all);
        }
    }

    @Test
    void errorsAreJdkClassesWhoseDeepestMessageExplains() throws Exception {
        assertFails(() -> client.setAttribute(orders.name, new Attribute("BucketSize", 0)), "bucketSize=0 is refused");
        assertFails(() -> call("configure", "bucketSize=big"), "bucketSize=big is refused");
        assertFails(() -> call("abort", 12345L), "12345");
        assertFails(() -> call("rotateCredentials", "app", "wrong"), "login failed for app");
    }

    @Test
    void notificationsReachARemoteListener() throws Exception {
        List<Notification> heard = new CopyOnWriteArrayList<>();
        client.addNotificationListener(orders.name, (notification, handback) -> heard.add(notification), null, null);

        client.setAttribute(orders.name, new Attribute("MinBuckets", 2));

        await().untilAsserted(() -> assertThat(heard)
                .extracting(Notification::getType)
                .contains("jmx.attribute.change", "io.bucketpool.bucket.added"));
        assertOnlyJdkClassesIn(heard);
    }

    private void call(String operation, Object... arguments) throws Exception {
        client.invoke(orders.name, operation, arguments, PublishedPool.signature(arguments));
    }

    private static void assertFails(ThrowingCallable call, String message) throws IOException {
        Throwable failure = catchThrowable(call);
        assertThat(failure).rootCause().hasMessageContaining(message);
        assertOnlyJdkClassesIn(failure);
    }

    private static void assertOnlyJdkClassesIn(Object value) throws IOException {
        List<String> sent = new ArrayList<>();
        try (ObjectOutputStream wire = new ObjectOutputStream(OutputStream.nullOutputStream()) {
            @Override
            protected void annotateClass(Class<?> type) {
                if (type.getClassLoader() != null) {
                    sent.add(type.getName());
                }
            }
        }) {
            wire.writeObject(value);
        }
        assertThat(sent).as("classes from outside the JDK").isEmpty();
    }
}
