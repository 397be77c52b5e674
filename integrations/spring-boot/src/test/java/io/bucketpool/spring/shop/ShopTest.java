package io.bucketpool.spring.shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import io.bucketpool.CallerSnapshot;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Postgres;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.transaction.annotation.Transactional;

/** An application with JPA, Flyway and the actuator on PostgreSQL. It was written for HikariCP, which it still has. */
class ShopTest {
    @SpringBootApplication
    @EnableJpaRepositories(considerNestedRepositories = true)
    @Import({Ledger.class, Checkout.class, Reports.class})
    static class Shop {}

    @Entity
    @Table(name = "purchase")
    static class Purchase {
        @Id
        long id = 7;

        String item = "bucket";
    }

    interface Purchases extends CrudRepository<Purchase, Long> {}

    /** The DAO that the services share. */
    @Transactional
    static class Ledger {
        @Autowired
        private Purchases purchases;

        public long count() {
            return purchases.count();
        }
    }

    /** Its transaction borrows in a proxy, before any of its own code runs. */
    @Transactional
    static class Checkout {
        @Autowired
        private Ledger ledger;

        public long place() {
            return ledger.count();
        }

        public long refund() {
            return ledger.count();
        }
    }

    static class Reports {
        @Autowired
        private Ledger ledger;

        public long monthly() {
            return ledger.count();
        }
    }

    @Test
    void runsOnBucketpoolWithNoChangeToItsCodeOrProperties() throws Exception {
        try (Postgres postgres = Postgres.launch()) {
            try (ConfigurableApplicationContext shop = SpringApplication.run(
                    Shop.class,
                    "--server.address=127.0.0.1",
                    "--server.port=0",
                    "--logging.level.root=warn",
                    "--management.endpoints.web.exposure.include=health,prometheus",
                    "--decorator.datasource.enabled=false",
                    "--jdbc.datasource-proxy.enabled=false",
                    "--spring.jpa.hibernate.ddl-auto=validate",
                    "--spring.datasource.url=" + postgres.createDatabase("shop"),
                    "--spring.datasource.username=" + postgres.user(),
                    "--spring.datasource.password=" + postgres.password(),
                    "--spring.datasource.hikari.pool-name=purchases",
                    "--spring.datasource.hikari.maximum-pool-size=12",
                    // With a login of its own, Flyway derives a data source from ours.
                    "--spring.flyway.user=" + postgres.user(),
                    "--spring.flyway.password=" + postgres.password())) {
                Purchases purchases = shop.getBean(Purchases.class);
                purchases.save(new Purchase());

                assertThat(purchases.findById(7L).orElseThrow().item).isEqualTo("bucket");
                assertThat(shop.getBean(DataSource.class)).isInstanceOf(BucketDataSource.class);
                assertThat(actuator(shop, "health")).contains("\"UP\"");
                assertThat(actuator(shop, "prometheus"))
                        .contains("db_client_connection_max{db_client_connection_pool_name=\"purchases\"} 12.0")
                        .contains("jdbc_connections_max{name=\"dataSource\"} 12.0")
                        .containsPattern("db_client_connection_use_time_seconds_count.* [1-9]");
                assertCallersAreNamedByTheShopsOwnMethods(shop);
            }
            await().until(() -> postgres.sessions("shop") == 0);
        }
    }

    private static void assertCallersAreNamedByTheShopsOwnMethods(ConfigurableApplicationContext shop) {
        assertCaller(shop, shop.getBean(Checkout.class)::place, "Checkout.place");
        assertCaller(shop, shop.getBean(Checkout.class)::refund, "Checkout.refund");
        assertCaller(shop, shop.getBean(Reports.class)::monthly, "Reports.monthly", "Ledger.count");
    }

    /** A quiet pool reads only some stacks, so the request is repeated. It runs on a thread that has no test on its stack. */
    private static void assertCaller(ConfigurableApplicationContext shop, Supplier<Long> request, String... methods) {
        List<String> frames = Stream.of(methods)
                .map(method -> ShopTest.class.getName() + "." + method)
                .toList();
        BucketDataSource source = (BucketDataSource) shop.getBean(DataSource.class);
        await().untilAsserted(() -> {
            supplyAsync(request).join();
            assertThat(source.pool().snapshot().callers().callers())
                    .filteredOn(caller -> caller.frames().contains(frames.get(0)))
                    .extracting(CallerSnapshot::name, CallerSnapshot::frames, CallerSnapshot::nests)
                    .containsExactly(tuple(frames.get(0), frames, false));
        });
    }

    private static String actuator(ConfigurableApplicationContext shop, String page) throws IOException {
        String port = shop.getEnvironment().getProperty("local.server.port");
        try (InputStream body = URI.create("http://127.0.0.1:" + port + "/actuator/" + page)
                .toURL()
                .openStream()) {
            return new String(body.readAllBytes(), UTF_8);
        }
    }
}
