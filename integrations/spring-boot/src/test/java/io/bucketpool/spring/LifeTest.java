package io.bucketpool.spring;

import static io.bucketpool.spring.Boot.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import io.bucketpool.BucketPool;
import io.bucketpool.Setting;
import io.bucketpool.internal.access.Hosting;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.jmx.internal.contract.MBeanNames;
import io.bucketpool.testing.Postgres;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.sql.DataSource;
import org.crac.Resource;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.aop.AopAutoConfiguration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.cloud.autoconfigure.ConfigurationPropertiesRebinderAutoConfiguration;
import org.springframework.cloud.autoconfigure.RefreshAutoConfiguration;
import org.springframework.cloud.context.environment.EnvironmentChangeEvent;
import org.springframework.cloud.context.scope.refresh.RefreshScope;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import org.springframework.context.annotation.Scope;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/** An application's start, refresh and stop. Borrowers would wait for an hour, so a wait shows as the test's timeout. */
@Timeout(120)
@ExtendWith(OutputCaptureExtension.class)
class LifeTest {
    private static final String PATIENT = "spring.datasource.hikari.connection-timeout=3600000";

    @AutoClose
    private static Postgres postgres;

    private final ApplicationContextRunner refreshable = Boot.application("jdbc:h2:mem:refresh")
            .withConfiguration(AutoConfigurations.of(
                    RefreshAutoConfiguration.class, ConfigurationPropertiesRebinderAutoConfiguration.class))
            .withPropertyValues(
                    "spring.datasource.hikari.pool-name=refreshed",
                    "spring.datasource.hikari.maximum-pool-size=3",
                    "spring.datasource.hikari.connection-init-sql=SET @a = 1",
                    "spring.datasource.hikari.data-source-properties.MODE=MySQL");

    static class UsesItAtOnce {
        @Bean
        String user(DataSource source) {
            return ask(source, "SELECT current_user");
        }
    }

    static class WrittenAsOurs {
        @Bean
        @ConfigurationProperties("spring.datasource")
        BucketDataSource dataSource() {
            return new BucketDataSource();
        }
    }

    static class UsesItLast {
        static String answer;

        @Bean
        DisposableBean farewell(DataSource source) {
            return () -> answer = ask(source, "SELECT current_database()");
        }
    }

    static class PortInUse implements SmartLifecycle {
        @Override
        public void start() {
            throw new IllegalStateException("the port is in use");
        }

        @Override
        public void stop() {}

        @Override
        public boolean isRunning() {
            return false;
        }
    }

    /** The first keeps its pool over a refresh, and the second makes one each time. */
    static class RefreshedWrappers {
        private final DataSource kept = named("kept");

        @Bean
        @Primary
        @Scope("refresh")
        DataSource keeping() {
            return new DelegatingDataSource(kept);
        }

        @Bean
        @Scope("refresh")
        DataSource renewing() {
            return new DelegatingDataSource(named("renewed"));
        }

        private static DataSource named(String name) {
            HikariStyleDataSource pool = new HikariStyleDataSource();
            pool.setUrl("jdbc:h2:mem:" + name);
            pool.setPoolName(name);
            return pool;
        }
    }

    @BeforeAll
    static void launch() {
        postgres = Postgres.launch();
    }

    @Test
    void aWrongPasswordFailsTheStartAtOnce() {
        ApplicationContextRunner ours = loggedIn(Boot.application(postgres.url("postgres")), "wrong");
        List.of(
                        loggedIn(Boot.onHikari(postgres.url("postgres")), "wrong")
                                .withUserConfiguration(UsesItAtOnce.class),
                        ours.withUserConfiguration(UsesItAtOnce.class),
                        ours.withUserConfiguration(UsesItAtOnce.class, OwnBeanTest.BoundToHikari.class)
                                .withPropertyValues("spring.datasource.hikari.minimum-idle=0"),
                        ours.withUserConfiguration(UsesItAtOnce.class, WrittenAsOurs.class)
                                .withPropertyValues("spring.datasource.hikari.connection-timeout=0"))
                .forEach(application -> application.run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("password authentication failed")));
    }

    @Test
    void aWrongPasswordFailsEvenAStartThatDoesNotBorrowUnlessItAsksForPatience() {
        ApplicationContextRunner wrong = loggedIn(Boot.application(postgres.url("postgres")), "hunter2")
                .withPropertyValues("spring.datasource.name=locked");
        wrong.run(context -> assertThat(context)
                .getFailure()
                .hasMessageContainingAll("locked cannot log in", "password authentication failed")
                .hasMessageNotContaining("hunter2"));
        assertThat(MBeanNames.isTaken("locked")).isFalse();
        for (String patience : List.of("hikari.initialization-fail-timeout=-1", "bucketpool.fail-fast=false")) {
            wrong.withPropertyValues("spring.datasource." + patience)
                    .run(context -> assertThat(context).hasNotFailed());
        }
    }

    @Test
    void aMissingDatabaseFailsBorrowsAtOnceOnlyUntilThePoolHasConnected() throws SQLException {
        onPostgres("late").run(context -> {
            BucketDataSource source = context.getBean(BucketDataSource.class);
            assertThatThrownBy(source::getConnection).hasMessageContainingAll("none has opened yet", "does not exist");

            postgres.createDatabase("late");
            await().atMost(Duration.ofMinutes(1))
                    .ignoreExceptions()
                    .until(() -> ask(source, "SELECT 1").equals("1"));

            source.setBorrowTimeoutMillis(300);
            try (Connection admin = postgres.admin()) {
                admin.createStatement().execute("DROP DATABASE late WITH (FORCE)");
            }
            await().atMost(Duration.ofMinutes(1))
                    .untilAsserted(() -> assertThatThrownBy(() -> ask(source, "SELECT 1"))
                            .hasStackTraceContaining("no connection within")
                            .hasStackTraceContaining("does not exist"));
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"plain", "clustered"})
    void aStopClosesEverySessionAndAStartBringsThemBack(String database, @TempDir Path folder, CapturedOutput log)
            throws Exception {
        String url = postgres.createDatabase(database);
        String node = "127.0.0.1:" + postgres.port();
        ApplicationContextRunner application = database.equals("plain")
                ? onPostgres(database)
                : onPostgres(database)
                        .withPropertyValues(
                                "spring.datasource.url=" + url.replace(node, "{node}"),
                                "spring.datasource.bucketpool.nodes-file="
                                        + Files.writeString(folder.resolve("nodes"), node),
                                "spring.datasource.bucketpool.shared-limit=20");
        application.withUserConfiguration(UsesItLast.class).run(context -> {
            Resource resource = context.getBean(Checkpoint.class);
            awaitSessions(database, true);
            context.stop();
            assertThat(pool(context).snapshot().open()).isZero();
            awaitSessions(database, false);
            context.start();
            awaitSessions(database, true);

            resource.beforeCheckpoint(null);
            awaitSessions(database, false);
            resource.afterRestore(null);
            assertThat(ask(context.getBean(DataSource.class), "SELECT 1")).isEqualTo("1");
            context.stop();
        });
        assertThat(UsesItLast.answer).isEqualTo(database);
        assertThat(log).doesNotContain("still has sessions");
    }

    @Test
    void aStartThatFailsLeavesThePoolToTheBeansThatAreDestroyed() throws SQLException {
        postgres.createDatabase("failed");

        onPostgres("failed")
                .withUserConfiguration(UsesItLast.class)
                .withBean(PortInUse.class)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("the port is in use"));

        assertThat(UsesItLast.answer).isEqualTo("failed");
    }

    @Test
    void aStartDoesNotResumeAPoolThatAnOperatorHasSuspended() {
        Boot.application("jdbc:h2:mem:suspended").run(context -> {
            Hosting.drain(pool(context), Duration.ZERO);
            context.stop();
            context.start();
            assertThat(pool(context).snapshot().suspended()).isTrue();
        });
    }

    @Test
    void withoutCracAStopLeavesThePoolAlone() {
        Boot.application("jdbc:h2:mem:nocrac")
                .withClassLoader(new FilteredClassLoader("org.crac"))
                .run(context -> {
                    context.stop();
                    assertThat(pool(context).snapshot().suspended()).isFalse();
                });
    }

    @Test
    void aRefreshLeavesARunningPoolAsItIsBehindAProxyToo() {
        ApplicationContextRunner own = refreshable.withUserConfiguration(OwnBeanTest.BoundToHikari.class);
        ApplicationContextRunner advised = own.withConfiguration(AutoConfigurations.of(AopAutoConfiguration.class))
                .withBean(WrapperTest.Counter.class);
        List.of(refreshable, own, advised)
                .forEach(application -> application.run(context -> {
                    BucketPool<?> before = pool(context);
                    before.configure(Map.of("maxPoolSize", "2"));

                    refresh(context);

                    assertThat(pool(context)).isSameAs(before);
                    assertThat(before.settings().get(Setting.MAX_POOL_SIZE)).isEqualTo(2);
                    assertThat(ask(context.getBean(DataSource.class), "SELECT @a"))
                            .isEqualTo("1");
                }));
    }

    @Test
    void aPoolThatIsBoundAgainAcceptsUnchangedValuesAndNamesAChangedOne() {
        refreshable
                .withUserConfiguration(OwnBeanTest.BoundToHikari.class)
                .withPropertyValues("spring.cloud.refresh.never-refreshable=other")
                .run(context -> {
                    MeterRegistry registry = Boot.registry(context);
                    refresh(context);
                    assertThat(ask(context.getBean(DataSource.class), "SELECT @a"))
                            .isEqualTo("1");
                    assertThat(Boot.maxima(registry)).isEqualTo(Map.of("refreshed", 3));

                    TestPropertyValues.of("spring.datasource.hikari.connection-init-sql=SET @a = 2")
                            .applyTo(context.getEnvironment());
                    assertThatThrownBy(() -> refresh(context)).hasStackTraceContaining("connectSql is refused");
                });
    }

    @Test
    void aRefreshThatReplacesThePoolMovesItsMetersAndLeavesNothingBehind() {
        refreshable
                .withPropertyValues("spring.cloud.refresh.extra-refreshable=" + HikariDataSource.class.getName())
                .run(context -> {
                    MeterRegistry registry = Boot.registry(context);
                    DataSource bean = context.getBean(DataSource.class);
                    BucketDataSource old = bean.unwrap(BucketDataSource.class);
                    var metadata = Boot.metadata(context);
                    TestPropertyValues.of("spring.datasource.hikari.maximum-pool-size=5")
                            .applyTo(context.getEnvironment());

                    refresh(context);

                    assertThat(ask(bean, "SELECT @a")).isEqualTo("1");
                    assertThatThrownBy(old::getConnection).hasMessageContaining("closed");
                    assertThat(Boot.maxima(registry)).isEqualTo(Map.of("refreshed", 5));
                    assertThat(metadata.getMax()).isEqualTo(5);
                });
        assertThat(MBeanNames.isTaken("refreshed")).isFalse();
    }

    @Test
    void aRefreshClosesThePoolInsideAWrapperOnlyIfTheNextWrapperHasAnother() {
        refreshable.withUserConfiguration(RefreshedWrappers.class).run(context -> {
            DataSource old = context.getBean("renewing", DataSource.class);
            ask(old, "SELECT 1");
            ask(context.getBean("keeping", DataSource.class), "SELECT 1");

            refresh(context);

            assertThat(ask(context.getBean("keeping", DataSource.class), "SELECT DATABASE()"))
                    .isEqualTo("KEPT");
            assertThat(ask(context.getBean("renewing", DataSource.class), "SELECT DATABASE()"))
                    .isEqualTo("RENEWED");
            assertThatThrownBy(old::getConnection).hasMessageContaining("closed");
        });
        assertThat(List.of("kept", "renewed")).noneMatch(MBeanNames::isTaken);
    }

    /** What {@code /actuator/refresh} does once it has read the properties again. */
    private static void refresh(ApplicationContext context) {
        RefreshScope scope = context.getBean(RefreshScope.class);
        Set<String> keys = Set.of();
        context.publishEvent(new EnvironmentChangeEvent(keys));
        scope.refreshAll();
    }

    private static void awaitSessions(String database, boolean some) {
        await().atMost(Duration.ofMinutes(1)).until(() -> postgres.sessions(database) > 0 == some);
    }

    private static BucketPool<?> pool(ApplicationContext context) {
        return context.getBean(BucketDataSource.class).pool();
    }

    private static ApplicationContextRunner onPostgres(String database) {
        return loggedIn(Boot.application(postgres.url(database)), postgres.password());
    }

    private static ApplicationContextRunner loggedIn(ApplicationContextRunner application, String password) {
        return application.withPropertyValues(
                PATIENT, "spring.datasource.username=" + postgres.user(), "spring.datasource.password=" + password);
    }
}
