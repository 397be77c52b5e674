package io.bucketpool.spring;

import static io.bucketpool.spring.Boot.builder;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.Postgres;
import java.sql.SQLException;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.core.env.Environment;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** Applications that declare their own data sources. */
@ExtendWith(OutputCaptureExtension.class)
class OwnBeanTest {
    private static final Map<String, Class<?>> BOUND_TO = Map.of(
            "spring.datasource.hikari", BoundToHikari.class,
            "spring.datasource", BoundToBoots.class,
            "app.orders", BoundToOwn.class);

    private final ApplicationContextRunner application = Boot.application("jdbc:h2:mem:own");

    static class BoundToHikari {
        @Bean
        @ConfigurationProperties("spring.datasource.hikari")
        DataSource orders(Environment environment) {
            return builder(environment, "spring.datasource").build();
        }
    }

    static class BoundToBoots {
        @Bean
        @ConfigurationProperties("spring.datasource")
        DataSource orders(Environment environment) {
            return builder(environment, "spring.datasource").build();
        }
    }

    static class BoundToOwn {
        @Bean
        @Primary
        @ConfigurationProperties("app.orders")
        DataSource orders(Environment environment) {
            return builder(environment, "spring.datasource").build();
        }
    }

    static class Second {
        @Bean(defaultCandidate = false)
        @ConfigurationProperties("app.reports")
        Object reportsProperties() {
            return Boot.newProperties();
        }

        @Bean
        @ConfigurationProperties("app.reports.configuration")
        DataSource reports(ApplicationContext context) {
            return builder(context.getBean("reportsProperties")).build();
        }
    }

    static class DeclaredAsHikari {
        @Bean
        @ConfigurationProperties("spring.datasource.hikari")
        HikariDataSource orders(Environment environment) {
            return builder(environment, "spring.datasource")
                    .type(HikariDataSource.class)
                    .build();
        }
    }

    static class Unbound {
        @Bean
        DataSource orders(Environment environment) {
            return builder(environment, "spring.datasource").build();
        }
    }

    static class BoundByHandAndWrapped {
        @Bean
        DataSource orders(Environment environment) {
            DataSource pool = builder(environment, "spring.datasource").build();
            Binder.get(environment).bind("app.orders", Bindable.ofInstance(pool));
            return new DelegatingDataSource(pool);
        }
    }

    static class WrittenForBucketpool {
        @Bean
        @ConfigurationProperties("app.orders")
        BucketDataSource orders() {
            return new BucketDataSource();
        }
    }

    @Test
    void theRoleAndTheMaximumHoldOnPostgreSql() throws Exception {
        try (Postgres postgres = Postgres.launch()) {
            new JdbcTemplate(new DriverManagerDataSource(
                            postgres.createDatabase("own"), postgres.user(), postgres.password()))
                    .execute("CREATE ROLE restricted");
            BOUND_TO.forEach((prefix, beans) -> Boot.application(postgres.url("own"))
                    .withUserConfiguration(beans)
                    .withInitializer(Boot.variables(Map.of(
                            "SPRING_DATASOURCE_USERNAME",
                            postgres.user(),
                            "SPRING_DATASOURCE_PASSWORD",
                            postgres.password(),
                            prefix.toUpperCase().replace('.', '_') + "_DRIVER_PROPERTIES_OPTIONS",
                            "-c work_mem=7MB",
                            prefix.toUpperCase().replace('.', '_') + "_DATA_SOURCE_PROPERTIES_APPLICATION_NAME",
                            "shop")))
                    .withPropertyValues(
                            prefix + ".maximum-pool-size=3", prefix + ".connection-init-sql=set role restricted")
                    .run(context -> {
                        assertThat(maximum(context, "orders")).isEqualTo(3);
                        assertThat(
                                        ask(
                                                context,
                                                "orders",
                                                "SELECT concat_ws(' ', current_user, current_setting('work_mem'), current_setting('application_name'))"))
                                .isEqualTo("restricted 7MB shop");
                    }));
        }
    }

    @Test
    void eachOfTwoDataSourcesKeepsItsOwnSettings(CapturedOutput log) {
        ApplicationContextRunner two = application
                .withUserConfiguration(BoundToOwn.class, Second.class)
                .withPropertyValues(
                        "app.orders.maximum-pool-size=3",
                        "app.orders.connection-init-sql=SET @a = 'orders'",
                        "app.orders.register-mbeans=true",
                        "app.reports.url=jdbc:h2:mem:reports",
                        "app.reports.configuration.maximum-pool-size=13",
                        "app.reports.configuration.connection-init-sql=SET @a = 'reports'");
        two.withPropertyValues("app.reports.type=" + HikariDataSource.class.getName())
                .run(context -> {
                    assertThat(maximum(context, "orders")).isEqualTo(3);
                    assertThat(context.getBean("reports", HikariDataSource.class)
                                    .getMaximumPoolSize())
                            .isEqualTo(13);
                    assertThat(log)
                            .contains("that name: app.orders.register-mbeans", "reports is still a HikariCP pool");
                });
        two.withPropertyValues("spring.datasource.type=" + HikariDataSource.class.getName())
                .run(context -> assertThat(context).doesNotHaveBean(BucketDataSource.class));
        two.withPropertyValues("app.reports.type=" + BucketDataSource.class.getName())
                .run(context -> assertThat(maximum(context, "reports")).isEqualTo(13));
        two.run(context -> {
            assertThat(maximum(context, "reports")).isEqualTo(13);
            assertThat(ask(context, "orders", "SELECT DATABASE() || @a")).isEqualTo("OWNorders");
            assertThat(ask(context, "reports", "SELECT DATABASE() || @a")).isEqualTo("REPORTSreports");
        });
    }

    @Test
    void aBeanThatIsDeclaredAsHikarisStaysWithItsSettingsAndIsNamed(CapturedOutput log) {
        application
                .withUserConfiguration(DeclaredAsHikari.class)
                .withPropertyValues("spring.datasource.hikari.maximum-pool-size=3")
                .run(context -> {
                    assertThat(context.getBean(HikariDataSource.class).getMaximumPoolSize())
                            .isEqualTo(3);
                    assertThat(log).contains("orders is still a HikariCP pool").doesNotContain("no effect");
                });
    }

    @ParameterizedTest
    @ValueSource(classes = {BoundToOwn.class, BoundByHandAndWrapped.class})
    void hikarisNamesChooseTheDatabaseTheLoginAndTheSession(Class<?> beans) {
        application
                .withUserConfiguration(beans)
                .withPropertyValues(
                        "app.orders.jdbc-url=jdbc:h2:mem:" + beans.getSimpleName(),
                        "app.orders.username=clerk",
                        "app.orders.auto-commit=off",
                        "app.orders.maximum-pool-size=3",
                        "app.orders.connection-init-sql=SET @a = 'b'",
                        "app.orders.data-source-properties.LOCK_TIMEOUT=1234")
                .run(context -> {
                    assertThat(ask(
                                    context,
                                    "orders",
                                    "SELECT DATABASE() || USER() || AUTOCOMMIT() || @a || LOCK_TIMEOUT()"))
                            .isEqualToIgnoringCase(beans.getSimpleName() + "clerkfalseb1234");
                    assertThat(maximum(context, "orders")).isEqualTo(3);
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            data-source-class-name=a.B        | app.orders.data-source-class-name is refused
            credentials.username=other        | app.orders.credentials.username is refused
            max-active=3                      | app.orders.max-active is refused
            connection-init-sqls[0]=SET @a=1  | app.orders.connection-init-sqls.0 is refused
            hikari.data-source-jndi=other     | app.orders.hikari.data-source-jndi is refused
            xa-data-source-class=a.B          | xaDataSourceClass is refused
            data-source-properties.MODES=a    | the nearest name is MODE
            """)
    void whatCannotBeAppliedStopsTheApplication(String property, String message) {
        application
                .withUserConfiguration(BoundToOwn.class)
                .withPropertyValues("app.orders." + property)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @ParameterizedTest
    @ValueSource(classes = {BoundToHikari.class, BoundToBoots.class})
    void aBeanThatIsBoundToBootsPrefixTakesBothSections(Class<?> beans, CapturedOutput log) {
        application
                .withUserConfiguration(beans)
                .withPropertyValues(
                        "spring.datasource.hikari.maximum-pool-size=3",
                        "spring.datasource.hikari.connection-init-sql=SET @a = 'b'",
                        "spring.datasource.bucketpool.bucket-count=2")
                .run(context -> {
                    assertThat(maximum(context, "orders")).isEqualTo(16);
                    assertThat(ask(context, "orders", "SELECT @a")).isEqualTo("b");
                    assertThat(log).doesNotContain("no setting of that name");
                });
    }

    @Test
    void anUnboundBeanHasHikarisMaximumAndDropsNothingInSilence(CapturedOutput log) {
        ApplicationContextRunner unbound = application.withUserConfiguration(Unbound.class);
        unbound.withPropertyValues("spring.datasource.hikari.idle-timeout=60000")
                .run(context -> {
                    assertThat(maximum(context, "orders")).isEqualTo(10);
                    assertThat(log).contains("that prefix: spring.datasource.hikari.idle-timeout");
                });
        for (String name : new String[] {"hikari.connection-init-sql", "bucketpool.connect-sql"}) {
            unbound.withPropertyValues("spring.datasource." + name + "=SET @a = 1")
                    .run(context -> assertThat(context).getFailure().hasStackTraceContaining(name + " is refused"));
        }
    }

    @Test
    void aBeanThatWasWrittenForBucketpoolKeepsItsDefaults(CapturedOutput log) {
        application
                .withUserConfiguration(WrittenForBucketpool.class)
                .withPropertyValues(
                        "app.orders.url=jdbc:h2:mem:written",
                        "app.orders.driver-properties.LOCK_TIMEOUT=1234",
                        "spring.datasource.hikari.maximum-pool-size=3")
                .run(context -> {
                    assertThat(maximum(context, "orders")).isEqualTo(32);
                    assertThat(ask(context, "orders", "SELECT DATABASE() || LOCK_TIMEOUT()"))
                            .isEqualTo("WRITTEN1234");
                    assertThat(log).contains("that prefix: spring.datasource.hikari.maximum-pool-size");
                });
        application
                .withUserConfiguration(WrittenForBucketpool.class)
                .withPropertyValues("app.orders.catalog=other")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("catalog is refused"));
    }

    private static int maximum(ApplicationContext context, String bean) throws SQLException {
        return context.getBean(bean, DataSource.class)
                .unwrap(BucketDataSource.class)
                .pool()
                .settings()
                .effectiveMaxPoolSize();
    }

    private static String ask(ApplicationContext context, String bean, String sql) {
        return new JdbcTemplate(context.getBean(bean, DataSource.class)).queryForObject(sql, String.class);
    }
}
