package io.bucketpool.rar;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.rar.FakeServer.bind;
import static io.bucketpool.rar.FakeServer.isPublished;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.internal.install.ProtectedSettings;
import jakarta.resource.ResourceException;
import java.beans.Introspector;
import java.beans.PropertyDescriptor;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLInvalidAuthorizationSpecException;
import java.sql.SQLTransientConnectionException;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.sql.DataSource;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;

class AdapterTest {
    private static final List<String> PROPERTIES = Stream.concat(
                    Stream.of(Setting.values()).map(Setting::key), Stream.of("preflight", "protectedSettings"))
            .toList();

    private static final List<String> SECRETS = Stream.of(Setting.values())
            .filter(setting -> setting.kind() == SettingKind.SECRET)
            .map(Setting::key)
            .toList();

    private final FakeServer server = new FakeServer();

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void theDescriptorListsEverySettingAsTextWithNoDefault() throws Exception {
        Document descriptor =
                DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(new File("target/descriptor/ra.xml"));

        assertThat(texts(descriptor, "config-property-name")).containsExactlyInAnyOrderElementsOf(PROPERTIES);
        assertThat(texts(descriptor, "config-property-type")).containsOnly("java.lang.String");
        assertThat(texts(descriptor, "config-property-value")).isEmpty();
        assertThat(texts(descriptor, "config-property-confidential")).hasSameSizeAs(SECRETS);
    }

    @Test
    void everySecretIsKeptFromWildFlysMonitors() {
        assertThat(ProtectedSettings.NAMES).containsAll(SECRETS);
    }

    @Test
    void eachSettingIsABeanPropertyOfItsOwnName() throws Exception {
        List<PropertyDescriptor> properties = Arrays.stream(
                        Introspector.getBeanInfo(BucketManagedConnectionFactory.class)
                                .getPropertyDescriptors())
                .filter(property -> property.getPropertyType() == String.class)
                .toList();

        assertThat(properties).map(PropertyDescriptor::getName).containsExactlyInAnyOrderElementsOf(PROPERTIES);
        for (PropertyDescriptor property : properties) {
            BucketManagedConnectionFactory factory = new BucketManagedConnectionFactory();
            property.getWriteMethod().invoke(factory, "value");
            assertThat(factory.given()).isEqualTo(Map.of(property.getName(), "value"));
            assertThat(property.getReadMethod().invoke(factory)).isEqualTo("value");
        }
    }

    @Test
    void aPoolRunsFromItsDefinitionOrTheAdaptersStartWhicheverIsLaterUntilTheAdapterStops() throws Exception {
        DataSource early = bind(server.factory("early"));
        assertThat(isPublished("early")).isFalse();
        server.start();
        bind(server.factory("late"));
        assertThat(List.of(isPublished("early"), isPublished("late"))).containsOnly(true);

        server.close();

        assertThat(List.of(isPublished("early"), isPublished("late"))).containsOnly(false);
        assertThatThrownBy(early::getConnection)
                .isInstanceOf(SQLException.class)
                .hasMessage("The Bucketpool adapter is not running");
    }

    @Test
    void aRecoveryScanThatComesJustBeforeTheStartWaitsForIt() throws Exception {
        BucketManagedConnectionFactory factory = server.factory("booting");
        FutureTask<Object> managed = new FutureTask<>(() -> factory.createManagedConnection(null, null));
        Thread recovery = new Thread(managed);
        recovery.start();
        await().until(() -> managed.isDone() || recovery.getState() == Thread.State.TIMED_WAITING);

        server.start();

        assertThat(managed.get()).isInstanceOf(LeasingManagedConnection.class);
    }

    @Test
    void aFailedStartLeavesNoPool() throws Exception {
        bind(server.factory("good"));
        BucketManagedConnectionFactory bad = server.factory("bad");
        bad.setDriverPath("/no/such.jar");
        bind(bad);

        assertThatThrownBy(server::start).isInstanceOf(ResourceException.class).hasMessageContaining("driverPath=");
        assertThat(isPublished("good")).isFalse();
    }

    @Test
    void aBadSettingIsRefusedInThePoolsWords() {
        BucketManagedConnectionFactory factory = server.factory("bad");
        factory.setBorrowTimeoutMillis("soon");

        assertThatThrownBy(() -> bind(factory))
                .isInstanceOf(ResourceException.class)
                .hasMessageContaining("borrowTimeoutMillis=soon is refused: it must be a whole number of milliseconds");
    }

    @Test
    void aSecondDefinitionOfANameIsRefusedInThisAdapterOrAnotherAndTheFirstSurvives() throws Exception {
        server.start();
        BucketManagedConnectionFactory first = server.factory("twin");
        bind(first);
        BucketManagedConnectionFactory second = server.factory("twin");

        assertThatThrownBy(() -> bind(second)).hasMessageContaining("poolName=twin is refused");
        assertThatThrownBy(() -> second.createManagedConnection(null, null))
                .hasMessageContaining("poolName=twin is refused");
        try (FakeServer other = new FakeServer()) {
            bind(other.factory("twin"));
            assertThatThrownBy(other::start).hasMessageContaining("poolName=twin is refused");
        }

        assertThat(isPublished("twin")).isTrue();
        try (Connection connection = bind(first).getConnection()) {
            assertThat(connection.getMetaData().getURL()).isEqualTo(first.getUrl());
        }
    }

    @Test
    void thePoolsOwnExceptionReachesTheApplicationUnwrapped() throws Exception {
        server.start();
        BucketManagedConnectionFactory factory = server.factory("suspended");
        factory.setBorrowTimeoutMillis("10");
        DataSource source = bind(factory);
        operations(server.adapter.pools().find("suspended").pool().pool()).suspend();

        assertThatThrownBy(source::getConnection).isExactlyInstanceOf(SQLTransientConnectionException.class);
    }

    @Test
    void anApplicationMayGiveOnlyThePoolsOwnCredentials() throws Exception {
        server.start();
        DataSource source = bind(server.factory("credentials"));

        assertThatThrownBy(() -> source.getConnection("admin", "marker-secret"))
                .isInstanceOf(SQLInvalidAuthorizationSpecException.class);
        try (Connection connection = source.getConnection("app", "marker-secret")) {
            assertThat(connection.getMetaData().getUserName()).isEqualToIgnoringCase("app");
        }
    }

    @Test
    void aSerializedDataSourceHoldsNoSecretAndItsCopyBorrowsFromWhicheverPoolHasItsName() throws Exception {
        DataSource original = bind(server.factory("passivated"));
        server.start();
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        new ObjectOutputStream(bytes).writeObject(original);
        DataSource copy =
                (DataSource) new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();

        assertThat(bytes.toString(UTF_8)).contains("passivated").doesNotContain("marker-secret", "jdbc:h2");
        copy.getConnection().close();
        server.close();
        assertThatThrownBy(copy::getConnection).hasMessageContaining("Pool passivated is not running");
        try (FakeServer other = new FakeServer()) {
            other.start();
            BucketManagedConnectionFactory replica = other.factory("passivated");
            bind(replica);
            try (Connection connection = copy.getConnection()) {
                assertThat(connection.getMetaData().getURL()).isEqualTo(replica.getUrl());
            }
        }
    }

    @Test
    void aDataSourceThatAnEarlierReleaseStoredInASessionStillBorrows() throws Exception {
        byte[] stored = Base64.getMimeDecoder().decode("""
                rO0ABXNyACNpby5idWNrZXRwb29sLnJhci5NYW5hZ2VkRGF0YVNvdXJjZQAAAAAAAAABAgACTAAHZmFjdG9yeXQAMkxpby9idWNr
                ZXRwb29sL3Jhci9CdWNrZXRNYW5hZ2VkQ29ubmVjdGlvbkZhY3Rvcnk7TAAJcmVmZXJlbmNldAAYTGphdmF4L25hbWluZy9SZWZl
                cmVuY2U7eHBzcgAwaW8uYnVja2V0cG9vbC5yYXIuQnVja2V0TWFuYWdlZENvbm5lY3Rpb25GYWN0b3J5AAAAAAAAAAECAAB4cgAi
                aW8uYnVja2V0cG9vbC5yYXIuQ29uZmlnUHJvcGVydGllcwAAAAAAAAABAgABTAAGdmFsdWVzdAATTGphdmEvdXRpbC9UcmVlTWFw
                O3hwc3IAEWphdmEudXRpbC5UcmVlTWFwDMH2Pi0lauYDAAFMAApjb21wYXJhdG9ydAAWTGphdmEvdXRpbC9Db21wYXJhdG9yO3hw
                cHcEAAAAAXQACHBvb2xOYW1ldAAGc3RvcmVkeHA=
                """);
        BucketManagedConnectionFactory factory = server.factory("stored");
        bind(factory);
        server.start();

        DataSource copy = (DataSource) new ObjectInputStream(new ByteArrayInputStream(stored)).readObject();

        try (Connection connection = copy.getConnection()) {
            assertThat(connection.getMetaData().getURL()).isEqualTo(factory.getUrl());
        }
    }

    @Test
    void withoutAServerAFactoryGivesADataSourceThatPools() throws Exception {
        BucketManagedConnectionFactory factory = server.factory("unmanaged");
        factory.setResourceAdapter(null);
        factory.setBorrowTimeoutMillis("5000");
        DataSource source = (DataSource) factory.createConnectionFactory();

        for (int borrows = 0; borrows < 5; borrows++) {
            try (Connection connection = source.getConnection()) {
                assertThat(connection.isValid(1)).isTrue();
            }
        }
        assertThat(factory.pools().find("unmanaged").pool().pool().statistics().connects())
                .isLessThanOrEqualTo(2);
        factory.getResourceAdapter().stop();
        assertThat(isPublished("unmanaged")).isFalse();
    }

    private static List<String> texts(Document document, String tag) {
        NodeList nodes = document.getElementsByTagName(tag);
        return IntStream.range(0, nodes.getLength())
                .mapToObj(i -> nodes.item(i).getTextContent())
                .toList();
    }
}
