package io.bucketpool.spring;

import static io.bucketpool.spring.Boot.ask;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.awaitility.Awaitility.await;

import io.bucketpool.BucketPool;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.MariaDb;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.boot.logging.LogLevel;
import org.springframework.boot.logging.LoggingSystem;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;

/** Properties and calls that must do here what they do on HikariCP. Where they can, the tests run on both. */
@ExtendWith(OutputCaptureExtension.class)
class LikeHikariTest {
    private static final String PEM = "-----BEGIN KEY-----\na;b\\n\"c\"==\n-----END KEY-----\n";

    /** H2, which keeps the property that it would not know. */
    public static class KeyDriver extends org.h2.Driver {
        static volatile Object key;

        @Override
        public Connection connect(String url, Properties given) throws SQLException {
            Properties others = (Properties) given.clone();
            key = others.remove("privatekey");
            return super.connect(url, others);
        }
    }

    @Test
    void aPemBlockReachesTheDriverAsItWasGiven() throws IOException {
        String yaml = "spring.datasource.%s:\n  privatekey: |\n" + PEM.indent(4);
        for (ApplicationContextRunner application : both("jdbc:h2:mem:pem")) {
            assertKeyArrives(application.withInitializer(Boot.yaml(yaml.formatted("hikari.data-source-properties"))));
            assertKeyArrives(application.withInitializer(
                    Boot.variables(Map.of("SPRING_DATASOURCE_HIKARI_DATASOURCEPROPERTIES_PRIVATEKEY", PEM))));
        }
        ApplicationContextRunner ours = Boot.application("jdbc:h2:mem:pem");
        assertKeyArrives(ours.withInitializer(Boot.yaml(yaml.formatted("bucketpool.driver-properties"))));
        assertKeyArrives(ours.withUserConfiguration(OwnBeanTest.BoundByHandAndWrapped.class)
                .withInitializer(Boot.yaml("app.orders.data-source-properties.privatekey: |\n" + PEM.indent(2))));
    }

    @Test
    void nodesAndCallerLimitsMayBeListsWhichAreOverriddenWhole() throws IOException {
        ApplicationContextRunner listed = Boot.application("jdbc:h2:mem:{node}").withInitializer(Boot.yaml("""
                spring.datasource.bucketpool:
                  nodes:
                    - west
                    - east
                  caller-limits: ["com.a:1", "com.b:2"]
                """));
        Map<Map<String, Object>, List<String>> nodesByVariables = Map.of(
                Map.of(), List.of("west", "east"),
                Map.of("SPRING_DATASOURCE_BUCKETPOOL_NODES_0", "north"), List.of("north"),
                Map.of("SPRING_DATASOURCE_BUCKETPOOL_NODES", "up,down"), List.of("up", "down"));
        nodesByVariables.forEach((variables, nodes) -> listed.withInitializer(Boot.variables(variables))
                .run(context -> {
                    BucketPool<?> pool = context.getBean(BucketDataSource.class).pool();
                    assertThat(pool.snapshot().nodes())
                            .extracting(NodeSnapshot::name)
                            .isEqualTo(nodes);
                    assertThat(pool.settings().text(Setting.CALLER_LIMITS)).isEqualTo("com.a:1;com.b:2");
                }));
    }

    @Test
    void aDataSourceIsDerivedWithTheSameLogin() {
        for (ApplicationContextRunner application : both("jdbc:h2:mem:derived;AUTHZPWD=hunter2")) {
            application
                    .withPropertyValues("spring.datasource.username=clerk", "spring.datasource.password=secret")
                    .run(context -> {
                        DataSource original = context.getBean(DataSource.class);
                        ask(original, "SELECT 1");
                        DataSource twin =
                                DataSourceBuilder.derivedFrom(original).build();
                        try (AutoCloseable closed = (AutoCloseable) twin) {
                            assertThat(ask(twin, "SELECT DATABASE() || USER()")).isEqualTo("DERIVEDCLERK");
                        }
                        assertThat(DataSourceBuilder.derivedFrom(original)
                                        .type(SimpleDriverDataSource.class)
                                        .build()
                                        .getUrl())
                                .endsWith("hunter2");
                    });
        }
    }

    @Test
    void theCatalogChoosesTheDatabaseOnMariaDbAndOutlastsABorrowersUse() throws SQLException {
        try (MariaDb server = MariaDb.launch()) {
            server.createDatabase("chosen");
            for (ApplicationContextRunner application : both(server.createDatabase("first"))) {
                application
                        .withPropertyValues(
                                "spring.datasource.username=" + server.user(),
                                "spring.datasource.password=" + server.password(),
                                "spring.datasource.hikari.maximum-pool-size=1",
                                "spring.datasource.hikari.catalog=chosen")
                        .run(context -> {
                            DataSource source = context.getBean(DataSource.class);
                            try (Connection connection = source.getConnection()) {
                                assertThat(connection.getCatalog()).isEqualTo("chosen");
                                connection.setCatalog("first");
                            }
                            assertThat(ask(source, "SELECT DATABASE()")).isEqualTo("chosen");
                        });
            }
        }
    }

    @Test
    void aCatalogThatTheDriverIgnoresIsNamed(CapturedOutput log) {
        both("jdbc:h2:mem:same")
                .forEach(application -> application
                        .withPropertyValues("spring.datasource.hikari.catalog=other")
                        .run(context -> assertThat(ask(context.getBean(DataSource.class), "SELECT DATABASE()"))
                                .isEqualTo("SAME")));
        assertThat(log).contains("catalog has no effect");
    }

    @Test
    void theCatalogIsSqlServersDatabaseNameAndIsRefusedForAnUnknownDriver() {
        Map<String, String> settings =
                new HashMap<>(Map.of("url", "jdbc:p6spy:sqlserver://db", "driverProperties", "b=c"));
        HikariCatalog.apply("chosen", settings);

        assertThat(settings).containsEntry("driverProperties", "b=c;databaseName=chosen");
        for (Map<String, String> other : List.of(settings, Map.of("url", "jdbc:mysql://db", "schema", "chosen"))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> HikariCatalog.apply("old", new HashMap<>(other)))
                    .withMessageContaining("names another database");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> HikariCatalog.apply("chosen", Map.of("url", "jdbc:other://mysql:3306")))
                .withMessageContaining("catalog is refused");
    }

    @ParameterizedTest
    @CsvSource({"50, 1, 2", "50, 0, 0", "20, 5, 5", "10, 10, 10", "13, 11, 12", "1, 1, 1", "7, 30, 7", ", 3, 4"})
    void theLeastThatBucketsAllowStayOpenAndTheLogSaysHowMany(Integer most, int least, int open, CapturedOutput log) {
        LoggingSystem.get(getClass().getClassLoader()).setLogLevel("io.bucketpool", LogLevel.INFO);
        Boot.application("jdbc:h2:mem:idle")
                .withPropertyValues("spring.datasource.hikari.minimum-idle=" + least)
                .withPropertyValues("spring.datasource.hikari.maximum-pool-size=" + (most == null ? "" : most))
                .run(context -> {
                    BucketPool<?> pool = context.getBean(BucketDataSource.class).pool();
                    await().until(() -> pool.snapshot().idle() == open);
                    assertThat(Boot.metadata(context).getMin()).isEqualTo(open);
                    assertThat(Boot.metadata(context).getMax()).isEqualTo(most == null ? 10 : most);
                    assertThat(pool.settings().count(Setting.CONNECTION_LIMIT)).isEqualTo(most == null ? 0 : most);
                    assertThat(log).contains("minimum-idle (whole buckets keep " + open + " open)");
                });
    }

    private static List<ApplicationContextRunner> both(String url) {
        return List.of(Boot.onHikari(url), Boot.application(url));
    }

    private static void assertKeyArrives(ApplicationContextRunner application) {
        KeyDriver.key = null;
        application
                .withPropertyValues("spring.datasource.driver-class-name=" + KeyDriver.class.getName())
                .run(context -> {
                    ask(context.getBean(DataSource.class), "SELECT 1");
                    assertThat(KeyDriver.key).isEqualTo(PEM);
                });
    }
}
