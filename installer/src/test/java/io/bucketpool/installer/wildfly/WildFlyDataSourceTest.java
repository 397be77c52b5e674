package io.bucketpool.installer.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The models here have the shapes that the servers print. StockAdoptionIT reads the real ones. */
class WildFlyDataSourceTest {
    private static final String ORDINARY =
            "'connection-url': 'jdbc:h2:mem:shop', 'user-name': 'sa', 'password': 'MARKER'";

    @TempDir
    Path folder;

    @Test
    void aPropertyKeepsItsLineBreaksAndOuterSpaces() throws IOException {
        AdoptionPlan plan = wildFly(
                ORDINARY + ", 'connection-properties': {'key': {'value': 'MARKER\\nb;c\\n'}, 'd': {'value': ' e'}}");

        assertThat(JdbcSettings.parse(plan.pool().settings()).source().driverProperties())
                .isEqualTo(Map.of("key", "MARKER\nb;c\n", "d", " e"));
        assertThat(plan.describe()).doesNotContain("MARKER");
        assertThatThrownBy(wildFly(ORDINARY + ", 'connection-properties': {'a': {'value': 'b\\n${c}'}}")::pool)
                .hasMessageContaining("its property a has an expression beside a line break");
    }

    @Test
    void thePrintedFileIsThePoolButForItsPassword() throws IOException {
        AdoptionPlan plan = wildFly(ORDINARY + """
                , 'new-connection-sql': 'SET a = \\\\;\\nSET b = 日', 'min-pool-size': 7, 'max-pool-size': 30,
                'idle-timeout-minutes': 5, 'blocking-timeout-wait-millis': 0, 'validate-on-match': true,
                'background-validation': true, 'background-validation-millis': 9000, 'spy': true, 'use-fast-fail': false,
                'transaction-isolation': 'TRANSACTION_SERIALIZABLE',
                'connection-properties': {'a': {'value': 'x;y\\\\'}, 'b': {'value': '1'}}""");

        Map<String, String> settings = new TreeMap<>(plan.pool().settings());
        assertThat(JdbcSettings.parse(settings).source().driverProperties()).isEqualTo(Map.of("a", "x;y\\", "b", "1"));
        assertThat(JdbcSettings.parse(settings).live().toMap())
                .containsAllEntriesOf(Map.of(
                        "minBuckets",
                        "1",
                        "connectionLimit",
                        "30",
                        "reclaimDelayMillis",
                        "300000",
                        "borrowTimeoutMillis",
                        "0",
                        "connectTimeoutMillis",
                        "30000",
                        "validateAfterIdleMillis",
                        "0",
                        "keepaliveMillis",
                        "9000"));
        assertThat(plan.describe())
                .contains("# spy has no equal", "minimum of 7 becomes 8")
                .doesNotContain("MARKER", "use-fast-fail");
        assertThat(settings.remove("password")).isEqualTo("MARKER");
        PoolFile printed = PoolFile.readAll(List.of(Files.writeString(folder.resolve("pool"), plan.describe())))
                .get(0);
        assertThat(printed.settings()).isEqualTo(settings);
        assertThat(printed.jndiName()).isEqualTo("java:/jdbc/shop");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            jdbc:postgresql://db1:5432/a?ssl=true| jdbc:postgresql://db11:5432/a?ssl=true| # jdbc:postgresql://{node}/a?ssl=true # db1:5432, db11:5432
            jdbc:postgresql://a/x?targetServerType=primary&y=1|jdbc:postgresql://b/x?targetServerType=primary&y=1 # jdbc:postgresql://{node}/x?y=1 # a, b
            jdbc:mariadb://db1/a?x=1|jdbc:mariadb://db2/b?x=1       # jdbc:mariadb://{node}?x=1 # db1/a, db2/b
            jdbc:mysql://${env.A}/a|jdbc:mysql://${env.B:db2}/a     # jdbc:mysql://{node}/a     # ${env.A}, ${env.B:db2}
            jdbc:mysql://db1/a|jdbc:mysql://db1/a                   # jdbc:mysql://db1/a        #
            """)
    void failoverUrlsBecomeNodes(String list, String url, String nodes) throws IOException {
        Map<String, String> settings = wildFly("'url-delimiter': '|', 'connection-url': '" + list + "'")
                .pool()
                .settings();

        assertThat(settings).containsEntry("url", url);
        assertThat(settings.get("nodes")).isEqualTo(nodes);
        assertThat(settings.get("nodeRole")).isEqualTo(nodes == null ? null : "primary");
    }

    @ParameterizedTest
    @CsvSource({
        "primary, primary",
        "preferPrimary, primary",
        "any, primary",
        "secondary, replica",
        "preferSecondary, replica",
        "slave, replica"
    })
    void theKindOfServerThatFailoverUrlsAskForBecomesTheRole(String asked, String role) {
        for (boolean inUrl : List.of(true, false)) {
            String option = inUrl ? "?targetServerType=" + asked : "";
            AdoptionPlan plan = new AdoptionPlan("Shop", "jdbc/shop");
            plan.connect(
                    "",
                    plan.failOver(List.of("jdbc:postgresql://a/x" + option, "jdbc:postgresql://b/x" + option)),
                    inUrl ? Map.of() : Map.of("targetServerType", asked));

            assertThat(plan.pool().settings()).containsEntry("nodeRole", role);
            assertThat(plan.describe()).doesNotContain("targetServerType");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://a:5432,b:5432/x?targetServerType=preferSecondary",
                "jdbc:mariadb:sequential://a,b/x",
                "jdbc:mysql:replication://a,b/x"
            })
    void aDriversOwnListOfHostsStaysTheDrivers(String url) throws IOException {
        assertThat(wildFly("'connection-url': '" + url + "'").pool().settings())
                .containsEntry("url", url)
                .doesNotContainKeys("nodes", "nodeRole");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            jdbc:mysql://db1/a?password=MARKER|jdbc:mysql://db2/a?password=other # differ in more
            jdbc:mysql://db1/a|jdbc:mariadb://db2/a                              # differ in more
            jdbc:db2://db1/a|jdbc:db2://db2/a                                    # only of PostgreSQL
            """)
    void failoverUrlsThatThePoolCannotFollowAreRefused(String list, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wildFly("'url-delimiter': '|', 'connection-url': '" + list + "'")
                        .pool())
                .withMessageContaining(reason)
                .withMessageNotContaining("MARKER");
    }

    @Test
    void noMaximumIsEverPassed() throws IOException {
        for (int maximum = 1; maximum <= 200; maximum++) {
            PoolFile pool = wildFly(ORDINARY + ", 'min-pool-size': " + maximum + ", 'max-pool-size': " + maximum)
                    .pool();
            assertThat(pool.settings()).containsEntry("connectionLimit", "" + maximum);
            assertThat(JdbcSettings.parse(pool.settings()).live().effectiveMaxPoolSize())
                    .isEqualTo(maximum);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'spy': false                                                 | reclaimDelayMillis   | 30m
            'idle-timeout-minutes': 0                                    | reclaimDelayMillis   | 87600h
            'spy': false                                                 | borrowTimeoutMillis  |
            'blocking-timeout-wait-millis': 0                            | borrowTimeoutMillis  | 0
            'blocking-timeout-wait-millis': 0                            | failFast             | true
            'blocking-timeout-wait-millis': 500                          | connectTimeoutMillis | 30s
            'blocking-timeout-wait-millis': 0, 'allocation-retry': 2     | borrowTimeoutMillis  | 10000
            'allocation-retry': 1, 'allocation-retry-wait-millis': 0     | borrowTimeoutMillis  | 60000
            'allocation-retry': 0, 'allocation-retry-wait-millis': 9     | borrowTimeoutMillis  |
            'query-timeout': 0                                           | queryTimeoutMillis   |
            'prepared-statements-cache-size': 0                          | driverProperties     |
            'background-validation-millis': 9000                         | keepaliveMillis      |
            'spy': false                                                 | maxPoolSize          | 20
            'min-pool-size': 0                                           | minBuckets           | 0
            """)
    void wildFlysZerosAndDefaultsKeepTheirMeaning(String attributes, String setting, String value) throws IOException {
        assertThat(wildFly(ORDINARY + ", " + attributes).pool().settings().get(setting))
                .isEqualTo(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'batch-jberet': {'jdbc-job-repository': {'a': {'data-source': 'Shop'}}}              | xa-data-source
            'infinispan': {'store': {'jdbc': {'data-source': 'Shop'}}}                           | xa-data-source
            'transactions': {'use-jdbc-store': true, 'jdbc-store-datasource': 'java:/jdbc/shop'} | transaction log
            """)
    void aSubsystemThatWouldSufferStopsAdoption(String subsystem, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wildFly(ORDINARY, subsystem + ",").pool())
                .withMessageContaining(reason);
    }

    @Test
    void aSubsystemThatSharesNoTransactionKeepsTheOriginal() throws IOException {
        String realm = "'elytron': {'principal-query': [{'data-source': 'Shop'}]},";
        String jobs = "'batch-jberet': {'a': {'data-source': 'Shop'}},";

        assertThat(wildFly(ORDINARY, realm).pool().settings()).containsEntry("maxPoolSize", "18");
        assertThat(wildFly(ORDINARY + ", 'jta': false", jobs).pool().settings()).containsEntry("maxPoolSize", "18");
    }

    @Test
    void secretsAreCarriedOverAndNeverPrinted() throws IOException {
        AdoptionPlan plan = wildFly("""
                'connection-url': 'jdbc:postgresql://db/shop?password=MARKER1',
                'password': {'EXPRESSION_VALUE': '${env.PW:MARKER2}'},
                'connection-properties': {'sslpassword': {'value': 'a;MARKER3'}, 'options': {'value': 'keyPassword=MARKER4'}}""");

        assertThat(plan.pool().settings().toString()).contains("MARKER1", "${env.PW:MARKER2}", "MARKER3");
        assertThat(plan.describe()).contains("password=${env.PW:****}").doesNotContain("MARKER");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            'enabled': false              | disabled
            'security-domain': 'x'        | one user
            'url-selector-strategy-class-name': 'x' | by itself
            'connection-listener-class': 'x.Tenants' | connection-listener-class
            'datasource-class': 'x.Routing' | x.Routing
            'recovery-username': 'root'   | recovery-username
            """)
    void whatWouldChangeOnWildFlyIsRefused(String attribute, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> wildFly(ORDINARY + ", " + attribute).pool())
                .withMessageContainingAll("nothing was changed", reason);
    }

    @Test
    void wildFlysStatementSettingsAreCarriedOver() throws IOException {
        AdoptionPlan plan = wildFly("""
                'connection-url': 'jdbc:mysql://db/shop?prepStmtCacheSqlLimit=9000', 'jta': false, 'query-timeout': 30,
                'check-valid-connection-sql': 'SELECT 1', 'prepared-statements-cache-size': 40, 'set-tx-query-timeout': true""");

        assertThat(plan.pool().settings())
                .containsEntry("transactional", "false")
                .containsEntry("queryTimeoutMillis", "30s")
                .containsEntry("validationSql", "SELECT 1")
                .containsEntry("driverProperties", "cachePrepStmts=true;prepStmtCacheSize=40");
        assertThat(plan.describe()).contains("prepStmtCacheSize=40").doesNotContain("no equal");
    }

    private static AdoptionPlan wildFly(String attributes) throws IOException {
        return wildFly(attributes, "");
    }

    private static AdoptionPlan wildFly(String attributes, String subsystems) throws IOException {
        ModelNode server = new ModelNode(
                JSON.std.anyFrom("""
                {'subsystem': {%s 'datasources': {
                  'jdbc-driver': {'h2': {'driver-module-name': 'com.h2database.h2'}},
                  'data-source': {'Shop': {'jndi-name': 'java:/jdbc/shop', 'driver-name': 'h2', %s}}}}}
                """.formatted(subsystems, attributes).replace('\'', '"')));
        return new WildFlyDataSource("Shop", new WildFlyModel(server, server.get("subsystem", "datasources"), ""))
                .plan();
    }
}
