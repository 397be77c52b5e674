package io.bucketpool.rar;

import static io.bucketpool.TestPools.operations;
import static io.bucketpool.rar.FakeServer.bind;
import static io.bucketpool.rar.FakeServer.isPublished;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.rar.server.ServerQuirks;
import jakarta.resource.ResourceException;
import jakarta.resource.spi.ConnectionEventListener;
import jakarta.resource.spi.ManagedConnection;
import jakarta.resource.spi.ManagedConnectionFactory;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The adapter in a server with Payara's quirks. */
class ServerQuirksTest implements ServerQuirks {
    private final FakeServer server = new FakeServer();
    private final Set<ManagedConnectionFactory> held = ConcurrentHashMap.newKeySet();
    private final AtomicInteger failedScans = new AtomicInteger();

    @BeforeEach
    void start() throws ResourceException {
        server.start(this);
    }

    @AfterEach
    void stop() {
        server.close();
    }

    @Test
    void aChangedDefinitionReplacesThePoolAndADeletedOneEndsIt() throws Exception {
        BucketManagedConnectionFactory first = server.factory("changing");
        BucketManagedConnectionFactory second = server.factory("changing");
        held.add(first);
        bind(first);
        held.add(second);
        assertThatThrownBy(() -> bind(second)).hasMessageContaining("poolName=changing is refused");

        held.remove(first);
        try (Connection connection = bind(second).getConnection()) {
            assertThat(connection.getMetaData().getURL()).isEqualTo(second.getUrl());
        }

        held.remove(second);
        await().until(() -> !isPublished("changing"));
    }

    @Test
    @Timeout(60)
    void aPoolThatWaitsForItsBorrowerAsItClosesHoldsUpNoOther() throws Exception {
        BucketManagedConnectionFactory closing = server.factory("closing");
        BucketManagedConnectionFactory staying = server.factory("staying");
        closing.setCloseGraceMillis("600000");
        held.addAll(List.of(closing, staying));
        try (Connection borrowed = bind(closing).getConnection()) {
            BucketPool<?> pool = server.adapter.pools().find("closing").pool().pool();
            held.remove(closing);
            await().until(() -> pool.snapshot().activeBuckets() == 0);

            bind(staying).getConnection().close();
            held.remove(staying);
            await().until(() -> !isPublished("staying"));

            assertThat(borrowed.isValid(1)).isTrue();
        }
        await().until(() -> !isPublished("closing"));
    }

    @Test
    void aManagedConnectionThatGetsNoConnectionReportsItselfBrokenUnlessItHasWork() throws Exception {
        BucketManagedConnectionFactory factory = server.factory("failing");
        factory.setBorrowTimeoutMillis("1");
        held.add(factory);
        ManagedConnection managed = factory.createManagedConnection(null, null);
        operations(server.adapter.pools().find("failing").pool().pool()).suspend();
        List<String> events = new ArrayList<>();
        managed.addConnectionEventListener((ConnectionEventListener) Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConnectionEventListener.class},
                (proxy, method, arguments) -> events.add(method.getName())));

        managed.getLocalTransaction().begin();
        assertThatThrownBy(() -> managed.getConnection(null, null)).isInstanceOf(ResourceException.class);
        assertThat(events).isEmpty();
        managed.getLocalTransaction().rollback();
        assertThatThrownBy(() -> managed.getConnection(null, null)).isInstanceOf(ResourceException.class);
        assertThat(events).containsExactly("connectionErrorOccurred");
    }

    @Test
    void aScanThatWouldNotBeRepeatedWaitsForTheDatabase() throws Exception {
        BucketManagedConnectionFactory factory = server.factory("late");
        String url = factory.getUrl();
        factory.setUrl(url + ";IFEXISTS=TRUE");
        factory.setXaDataSourceClass("org.h2.jdbcx.JdbcDataSource");
        factory.setMinBuckets("0");
        held.add(factory);
        XAResource resource = factory.createManagedConnection(null, null).getXAResource();
        FutureTask<Xid[]> scan = new FutureTask<>(() -> resource.recover(XAResource.TMSTARTRSCAN));
        new Thread(scan).start();
        await().until(() -> failedScans.get() > 0);

        try (Connection creating = DriverManager.getConnection(url, factory.getUser(), factory.getPassword())) {
            assertThat(scan.get()).isEmpty();
            assertThat(creating.isClosed()).isFalse();
        }
    }

    @Override
    public boolean dropsDefinitionsSilently() {
        return true;
    }

    @Override
    public boolean holds(ManagedConnectionFactory definition) {
        return held.contains(definition);
    }

    @Override
    public boolean losesFailedManagedConnections() {
        return true;
    }

    @Override
    public boolean trustsFailedScan() {
        failedScans.incrementAndGet();
        return true;
    }
}
