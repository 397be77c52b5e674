package io.bucketpool.spring.move;

import static io.bucketpool.spring.Boot.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.spring.Boot;
import io.bucketpool.testing.Postgres;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.tracing.Tracer;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.data.jpa.repository.config.EnableJpaRepositories;
import org.springframework.data.repository.CrudRepository;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.test.util.ReflectionTestUtils;

/** One application with two data sources, JPA, Flyway and datasource-micrometer, before and after it has the starter. */
class MoveTest {
    private static final String ROLES = """
            CREATE ROLE owner LOGIN SUPERUSER PASSWORD 'shared';
            CREATE ROLE clerk LOGIN PASSWORD 'shared' IN ROLE pg_read_all_data, pg_write_all_data;
            CREATE ROLE restricted;
            CREATE ROLE analyst LOGIN PASSWORD 'other' IN ROLE restricted""";

    /** The second data source follows Spring Boot's recipe. */
    @SpringBootApplication
    @EnableJpaRepositories(considerNestedRepositories = true)
    static class Shop {
        /** Nothing is exported. */
        @Bean
        Tracer tracer() {
            return Tracer.NOOP;
        }

        @Bean(defaultCandidate = false)
        @ConfigurationProperties("app.reports")
        Object reportsProperties() {
            return Boot.newProperties();
        }

        @Bean(defaultCandidate = false)
        @ConfigurationProperties("app.reports.configuration")
        DataSource reports(ApplicationContext context) {
            return Boot.builder(context.getBean("reportsProperties")).build();
        }
    }

    @Entity
    @Table(name = "purchase")
    static class Purchase {
        @Id
        long id = 7;

        String item = "bucket";
    }

    interface Purchases extends CrudRepository<Purchase, Long> {}

    @Test
    void theApplicationKeepsItsLimitsItsLoginsAndItsMeters() throws SQLException {
        try (Postgres postgres = Postgres.launch()) {
            new JdbcTemplate(new DriverManagerDataSource(
                            postgres.createDatabase("reports"), postgres.user(), postgres.password()))
                    .execute(ROLES);
            try (ConfigurableApplicationContext shop = start(postgres, "before", false)) {
                assertItWorks(shop, HikariDataSource.class);
            }
            try (ConfigurableApplicationContext shop = start(postgres, "after", true)) {
                assertItWorks(shop, BucketDataSource.class);
                assertThat(Boot.maxima(shop.getBean(MeterRegistry.class))).isEqualTo(Map.of("orders", 5, "reports", 3));
            }
            await().until(() -> postgres.sessions("after") + postgres.sessions("reports") == 0);
        }
    }

    private static ConfigurableApplicationContext start(Postgres postgres, String database, boolean hasStarter)
            throws SQLException {
        SpringApplication application = new SpringApplication(Shop.class);
        application.setWebApplicationType(WebApplicationType.NONE);
        application.setInitializers(application.getInitializers().stream()
                .filter(initializer ->
                        hasStarter || !initializer.getClass().getName().startsWith("io.bucketpool"))
                .toList());
        return application.run(
                "--logging.level.root=warn",
                "--decorator.datasource.enabled=false",
                "--spring.jpa.hibernate.ddl-auto=validate",
                "--spring.flyway.user=owner",
                "--spring.datasource.url=" + postgres.createDatabase(database),
                "--spring.datasource.username=clerk",
                "--spring.datasource.password=shared",
                "--spring.datasource.hikari.pool-name=orders",
                "--spring.datasource.hikari.maximum-pool-size=5",
                "--app.reports.url=" + postgres.url("reports"),
                "--app.reports.username=analyst",
                "--app.reports.password=other",
                "--app.reports.configuration.pool-name=reports",
                "--app.reports.configuration.maximum-pool-size=3",
                "--app.reports.configuration.connection-init-sql=SET ROLE restricted");
    }

    private static void assertItWorks(ConfigurableApplicationContext shop, Class<? extends DataSource> type)
            throws SQLException {
        DataSource orders = shop.getBean("dataSource", DataSource.class);
        DataSource reports = shop.getBean("reports", DataSource.class);
        MeterRegistry meters = shop.getBean(MeterRegistry.class);
        Purchases purchases = shop.getBean(Purchases.class);
        purchases.save(new Purchase());

        assertThat(purchases.findById(7L).orElseThrow().item).isEqualTo("bucket");
        assertThat(ask(orders, "SELECT session_user || ' ' || installed_by FROM flyway_schema_history"))
                .isEqualTo("clerk owner");
        assertThat(ask(reports, "SELECT concat_ws(' ', session_user, current_user, current_database())"))
                .isEqualTo("analyst restricted reports");
        assertThat(meters.get("jdbc.query").timers()).anyMatch(traced -> traced.count() > 0);
        Object health = ReflectionTestUtils.invokeMethod(
                shop.getBean("healthEndpoint"), "healthForPath", (Object) new String[] {"db"});
        assertThat(ReflectionTestUtils.<Object>invokeMethod(health, "getStatus"))
                .hasToString("UP");
        assertLimit(orders.unwrap(type), 5, meters, "dataSource");
        assertLimit(reports.unwrap(type), 3, meters, "reports");
    }

    private static void assertLimit(DataSource pool, int most, MeterRegistry meters, String bean) throws SQLException {
        assertThat(meters.get("jdbc.connections.max").tag("name", bean).gauge().value())
                .isEqualTo(most);
        if (pool instanceof BucketDataSource ours) {
            List<Connection> held = new ArrayList<>();
            while (held.size() < most) {
                held.add(ours.getConnection());
            }
            assertThat(meters.get("jdbc.connections.active")
                            .tag("name", bean)
                            .gauge()
                            .value())
                    .isEqualTo(most);
            ours.setBorrowTimeoutMillis(250);
            assertThatThrownBy(ours::getConnection).isInstanceOf(SQLTransientConnectionException.class);
            for (Connection connection : held) {
                connection.close();
            }
        }
    }
}
