package io.bucketpool.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.jr.ob.JSON;
import com.zaxxer.hikari.HikariDataSource;
import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.SettingKind;
import io.bucketpool.jdbc.BucketDataSource;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.MapConfigurationPropertySource;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadata;
import org.springframework.boot.jdbc.metadata.DataSourcePoolMetadataProvider;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;

/** How the starter reads an application's properties, on H2. */
@ExtendWith(OutputCaptureExtension.class)
class StarterTest {
    private static final String OURS = "spring.datasource.bucketpool.";
    private static final String HIKARI = "spring.datasource.hikari.";
    private static final String TIMEOUT_AND_MODE =
            "SELECT LOCK_TIMEOUT() || setting_value FROM information_schema.settings WHERE setting_name = 'MODE'";

    private final ApplicationContextRunner application = Boot.application("jdbc:h2:mem:starter");

    @Test
    void takesItsNodesFromAFile(@TempDir Path folder) throws IOException {
        Path file = Files.writeString(folder.resolve("nodes"), "listed");

        Boot.application("jdbc:h2:mem:{node}")
                .withPropertyValues(OURS + "nodes-file=" + file)
                .run(context -> assertThat(ask(context, "SELECT DATABASE()")).isEqualTo("LISTED"));
    }

    @Test
    void readsOurSettingsInSpringsSpellingsAndDurations() {
        application
                .withPropertyValues(
                        OURS + "bucket-size=3",
                        OURS + "borrowTimeoutMillis=PT2S",
                        OURS + "keepalive-millis=1d",
                        OURS + "max-lifetime-millis=90000",
                        OURS + "fail-fast=on",
                        OURS + "max-pool-size=6",
                        OURS + "driver-properties.MODE=MySQL")
                .withInitializer(Boot.variables(Map.of(
                        "SPRING_DATASOURCE_BUCKETPOOL_MAX_POOL_SIZE",
                        "9",
                        "SPRING_DATASOURCE_BUCKETPOOL_MINBUCKETS",
                        "2")))
                .run(context -> {
                    assertThat(values(
                                    context,
                                    Setting.BUCKET_SIZE,
                                    Setting.MAX_POOL_SIZE,
                                    Setting.MIN_BUCKETS,
                                    Setting.FAIL_FAST))
                            .containsExactly(3, 9, 2, true);
                    assertThat(values(
                                    context,
                                    Setting.BORROW_TIMEOUT_MILLIS,
                                    Setting.KEEPALIVE_MILLIS,
                                    Setting.MAX_LIFETIME_MILLIS))
                            .containsExactly(2_000L, 86_400_000L, 90_000L);
                    assertThat(
                                    ask(
                                            context,
                                            "SELECT setting_value FROM information_schema.settings WHERE setting_name = 'MODE'"))
                            .isEqualTo("MySQL");
                });
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bucketpool.borrow-timeout=5s | the nearest name is spring.datasource.bucketpool.borrow-timeout-millis
            bucketpool.pasword=hunter2   | the nearest name is spring.datasource.bucketpool.password
            bucketpool.bucket-size=1     | bucketSize=1 is refused
            bucketpool.bucket-size=many  | many
            bucketpool.xa-data-source-class=org.h2.jdbcx.JdbcDataSource | xaDataSourceClass is refused
            bucketpool.driver-properties.MODES=hunter2 | the nearest name is MODE
            hikari.data-source.user=hunter2 | spring.datasource.hikari.data-source.user is refused
            hikari.dataSourceJNDI=other  | spring.datasource.hikari.data-source-jndi is refused
            """)
    void aMistakeStopsTheApplication(String property, String message, CapturedOutput log) {
        application
                .withPropertyValues("spring.datasource." + property)
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
        assertThat(log).doesNotContain("hunter2");
    }

    @Test
    void carriesOverHikarisSettingsAndNamesThoseThatItLeaves(CapturedOutput log) {
        application
                .withPropertyValues(
                        HIKARI + "maximum-pool-size=20",
                        HIKARI + "minimumIdle=7",
                        HIKARI + "connection-timeout=0",
                        HIKARI + "pool-name=old",
                        HIKARI + "auto-commit=false",
                        HIKARI + "connection-init-sql=SET @greeting = 'hello'",
                        HIKARI + "register-mbeans=true",
                        HIKARI + "max-lifetime=50000",
                        OURS + "max-lifetime-millis=1m")
                .run(context -> {
                    assertThat(values(
                                    context,
                                    Setting.MAX_POOL_SIZE,
                                    Setting.CONNECTION_LIMIT,
                                    Setting.MIN_BUCKETS,
                                    Setting.MAX_LIFETIME_MILLIS,
                                    Setting.CONNECT_TIMEOUT_MILLIS))
                            .containsExactly(20, 20, 1, 60_000L, 30_000L);
                    assertThat(pool(context).name()).isEqualTo("old");
                    assertThat(ask(context, "SELECT @greeting || AUTOCOMMIT()")).isEqualTo("helloFALSE");
                    assertThat(log)
                            .contains(
                                    "own least: " + HIKARI + "max-lifetime\n",
                                    "that name: " + HIKARI + "register-mbeans\n");
                });
    }

    @Test
    void keepsHikarisOwnMaximumAndItsCorrections() {
        application
                .withPropertyValues(HIKARI + "max-lifetime=1800", HIKARI + "keepalive-time=-1", HIKARI + "catalog=")
                .run(context -> assertThat(values(
                                context,
                                Setting.MAX_POOL_SIZE,
                                Setting.BUCKET_SIZE,
                                Setting.MAX_LIFETIME_MILLIS,
                                Setting.KEEPALIVE_MILLIS))
                        .containsExactly(10, 8, 1_800_000L, 120_000L));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            SPRING_DATASOURCE_BUCKETPOOL_DRIVER_PROPERTIES_LOCK_TIMEOUT,    1234
            SPRING_DATASOURCE_BUCKETPOOL_DRIVERPROPERTIES_LOCK_TIMEOUT,     1234
            SPRING_DATASOURCE_BUCKETPOOL_DRIVERPROPERTIES_LOCKTIMEOUT,      1234
            SPRING_DATA_SOURCE_BUCKET_POOL_DRIVER_PROPERTIES_LOCKTIMEOUT,   1234
            spring_datasource_bucketpool_driver_properties_lock_timeout,    1234
            SPRING_DATASOURCE_BUCKETPOOL_DRIVER_PROPERTIES,                 LOCK_TIMEOUT=1234
            SPRING_DATASOURCE_BUCKETPOOL_CONNECT_SQL,                       SET LOCK_TIMEOUT 1234
            SPRING_DATASOURCE_HIKARI_CONNECTION_INITSQL,                    SET LOCK_TIMEOUT 1234
            """)
    void aVariableInAnySpellingOverridesAFile(String variable, String value) {
        application
                .withPropertyValues(OURS + "driver-properties.LOCK_TIMEOUT=1", OURS + "driver-properties.MODE=MySQL")
                .withInitializer(Boot.variables(Map.of(variable, value)))
                .run(context -> assertThat(ask(context, TIMEOUT_AND_MODE)).isEqualTo("1234MySQL"));
    }

    @Test
    void hikarisDriverPropertiesAreAddedToOursFromAVariableToo() {
        application
                .withPropertyValues(
                        OURS + "driver-properties=MODE=MySQL", HIKARI + "data-source-properties.mode=Oracle")
                .withInitializer(
                        Boot.variables(Map.of("SPRING_DATASOURCE_HIKARI_DATA_SOURCE_PROPERTIES_LOCK_TIMEOUT", "1234")))
                .run(context -> assertThat(ask(context, TIMEOUT_AND_MODE)).isEqualTo("1234MySQL"));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            SPRING_DATASOURCE_BUCKETPOOL_DRIVERPROPERTIESMODE,           there is no such setting
            SPRING_DATASOURCE_BUCKETPOOL_DRIVER_PROPERTY_MODE,           there is no such setting
            SPRING_DATASOURCE_BUCKETPOOL_DRIVER_PROPERTIES_LOCK_TIMOUT,  the nearest name is LOCK_TIMEOUT
            """)
    void aMistakeInAVariableStopsTheApplication(String variable, String message) {
        application
                .withInitializer(Boot.variables(Map.of(variable, "1")))
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @Test
    void hikarisMaximumHoldsBesideABucketSize() {
        application
                .withPropertyValues(HIKARI + "maximum-pool-size=5", HIKARI + "minimum-idle=3", OURS + "bucket-size=2")
                .run(context -> assertThat(
                                values(context, Setting.MAX_POOL_SIZE, Setting.CONNECTION_LIMIT, Setting.MIN_BUCKETS))
                        .containsExactly(5, 5, 2));
    }

    @Test
    void hikarisInitSqlIsNotLostToOurs() {
        application
                .withPropertyValues(HIKARI + "connection-init-sql=SET @a = 1", OURS + "connect-sql=SET @b = 2")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("connection-init-sql is refused"));
    }

    @Test
    void theSettingsOfAnotherPoolThatWouldHaveServedAreNotDropped(CapturedOutput log) {
        ApplicationContextRunner withoutHikari = application.withClassLoader(new FilteredClassLoader("com.zaxxer"));
        withoutHikari
                .withPropertyValues("spring.datasource.tomcat.init-s-q-l=SET ROLE a")
                .run(context ->
                        assertThat(context).getFailure().hasStackTraceContaining("tomcat.init-s-q-l is refused"));
        withoutHikari
                .withPropertyValues("spring.datasource.dbcp2.test-on-borrow=true")
                .run(context -> assertThat(log).contains("now Bucketpool: spring.datasource.dbcp2.test-on-borrow"));
        application
                .withPropertyValues("spring.datasource.tomcat.max-active=3")
                .run(context -> assertThat(context).hasNotFailed());
    }

    @Test
    void anOlderSpringBootIsRefusedByName() {
        assertThatIllegalStateException()
                .isThrownBy(() -> BucketpoolInitializer.refuseOld("3.4.9"))
                .withMessageContainingAll("Spring Boot 3.4.9", "3.5 or later");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            url=jdbc:h2:mem:{node},          spring.flyway.user needs spring.flyway.url
            bucketpool.password-file=secret, spring.flyway.user needs spring.flyway.password
            """)
    void aToolWithItsOwnUserIsToldWhatThePoolCannotGiveIt(String property, String message) {
        application
                .withPropertyValues("spring.datasource." + property, "spring.flyway.user=owner")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining(message));
    }

    @Test
    void springBootStillDecidesWhetherThereIsAPoolAndHowItIsWrapped() {
        new ApplicationContextRunner()
                .withInitializer(new BucketpoolInitializer())
                .withConfiguration(AutoConfigurations.of(BucketpoolAutoConfiguration.class))
                .run(context -> assertThat(context).doesNotHaveBean(DataSource.class));
        assumeTrue(Boot.IS_FOUR, "Spring Boot 3 has no connection-fetch");
        application
                .withPropertyValues("spring.datasource.connection-fetch=lazy", OURS + "bucket-size=3")
                .run(context -> {
                    DataSource lazy = context.getBean(DataSource.class);
                    assertThat(lazy).isInstanceOf(LazyConnectionDataSourceProxy.class);
                    assertThat(lazy.unwrap(BucketDataSource.class)
                                    .pool()
                                    .settings()
                                    .get(Setting.BUCKET_SIZE))
                            .isEqualTo(3);
                });
    }

    @Test
    void twoContextsHaveAPoolEach() {
        application
                .withPropertyValues("spring.datasource.name=shop")
                .run(first -> application
                        .withPropertyValues("spring.datasource.name=shop")
                        .run(second -> assertThat(
                                        List.of(pool(first).name(), pool(second).name()))
                                .containsExactly("shop", "shop-2")));
    }

    @Test
    void stepsAsideForAnotherTypeOrTheApplicationsOwnBean() {
        application
                .withPropertyValues("spring.datasource.type=" + HikariDataSource.class.getName())
                .run(context -> assertThat(context).getBean(DataSource.class).isInstanceOf(HikariDataSource.class));
        application
                .withBean(HikariDataSource.class)
                .run(context -> assertThat(context).doesNotHaveBean(BucketDataSource.class));
    }

    @Test
    void aServiceConnectionComesFirst() {
        Class<Object> type = Boot.jdbcClass("JdbcConnectionDetails");
        Map<String, String> answers = Map.of(
                "getJdbcUrl",
                "jdbc:h2:mem:service",
                "getUsername",
                "guest",
                "getPassword",
                "",
                "getDriverClassName",
                "org.h2.Driver");
        Object service = Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getDeclaringClass() == Object.class
                        ? method.invoke(answers, arguments)
                        : answers.get(method.getName()));
        application
                .withPropertyValues(HIKARI + "username=other")
                .withBean(type, () -> service)
                .run(context ->
                        assertThat(ask(context, "SELECT DATABASE() || USER()")).isEqualTo("SERVICEGUEST"));
    }

    @Test
    void theActuatorLearnsThePoolsSizes() {
        application
                .withPropertyValues(OURS + "bucket-size=4", OURS + "connection-limit=10", HIKARI + "auto-commit=false")
                .run(context -> {
                    DataSource dataSource = context.getBean(DataSource.class);
                    DataSourcePoolMetadata metadata = context.getBean(
                                    "bucketpoolMetadataProvider", DataSourcePoolMetadataProvider.class)
                            .getDataSourcePoolMetadata(dataSource);
                    assertThat(metadata.getDefaultAutoCommit()).isFalse();
                    try (Connection held = dataSource.getConnection()) {
                        assertThat(List.of(metadata.getActive(), metadata.getMin(), metadata.getMax()))
                                .containsExactly(1, 4, 10);
                    }
                });
    }

    @Test
    void withoutTheStarterSpringMakesAndBindsTheJavaBean() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(Boot.jdbcClass("DataSourceAutoConfiguration")))
                .withPropertyValues(
                        "spring.datasource.type=" + BucketDataSource.class.getName(),
                        "spring.datasource.url=jdbc:h2:mem:bean",
                        "spring.datasource.username=clerk")
                .run(context -> {
                    for (Setting time : Setting.live()) {
                        if (time.kind() == SettingKind.DURATION) {
                            new Binder(new MapConfigurationPropertySource(Map.of("own." + time.key(), "31s")))
                                    .bind("own", Bindable.ofInstance(context.getBean(BucketDataSource.class)));
                            assertThat(values(context, time)).containsExactly(31_000L);
                        }
                    }
                    assertThat(ask(context, "SELECT DATABASE() || USER()")).isEqualTo("BEANCLERK");
                });
    }

    @Test
    void nodesWithNoKnownRolesAllServeWithNoNodeRole() {
        Boot.application("jdbc:h2:mem:{node}")
                .withPropertyValues(OURS + "nodes=east,west", OURS + "max-replica-lag-millis=5s")
                .run(context -> {
                    assertThat(values(context, Setting.MAX_REPLICA_LAG_MILLIS)).containsExactly(5_000L);
                    await().untilAsserted(
                                    () -> assertThat(pool(context).snapshot().nodes())
                                            .extracting(NodeSnapshot::state)
                                            .containsExactly(NodeSnapshot.State.SERVING, NodeSnapshot.State.SERVING));
                });
    }

    @Test
    void anIdeIsToldOfEverySetting() throws IOException {
        URL file =
                Collections.list(
                                getClass().getClassLoader().getResources("META-INF/spring-configuration-metadata.json"))
                        .stream()
                        .filter(found -> found.getPath()
                                .contains(HikariStyleDataSource.class
                                        .getProtectionDomain()
                                        .getCodeSource()
                                        .getLocation()
                                        .getPath()))
                        .findAny()
                        .orElseThrow();
        assertThat((List<Object>) JSON.std.mapFrom(file).get("properties"))
                .hasSameSizeAs(Setting.values())
                .contains(Map.of(
                        "name",
                        OURS + "borrow-timeout-millis",
                        "type",
                        "java.time.Duration",
                        "defaultValue",
                        30_000,
                        "description",
                        Setting.BORROW_TIMEOUT_MILLIS.description()));
    }

    private static BucketPool<?> pool(ApplicationContext context) {
        return context.getBean(BucketDataSource.class).pool();
    }

    private static List<Object> values(ApplicationContext context, Setting... settings) {
        return Stream.of(settings).map(pool(context).settings()::get).toList();
    }

    private static String ask(ApplicationContext context, String sql) {
        return new JdbcTemplate(context.getBean(DataSource.class)).queryForObject(sql, String.class);
    }
}
