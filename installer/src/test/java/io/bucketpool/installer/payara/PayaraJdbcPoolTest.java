package io.bucketpool.installer.payara;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.installer.adoption.AdoptionPlan;
import io.bucketpool.jdbc.internal.connect.DriverProperties;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The listings here have the shape that the server prints. StockAdoptionIT reads a real one. */
class PayaraJdbcPoolTest {

    @Test
    void anXaPoolOfOneLendsOneAndRecoversBesideIt() {
        assertThat(payara("x.Source", "url=jdbc:x:", "res-type=javax.sql.XADataSource", "max-pool-size=1")
                        .pool()
                        .settings())
                .containsEntry("maxPoolSize", "1")
                .containsEntry("connectionLimit", "2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            max-wait-time-in-millis=0          | borrowTimeoutMillis  | 87600h
            max-wait-time-in-millis=0          | connectTimeoutMillis | 30s
            max-wait-time-in-millis=0          | failFast             | true
            max-wait-time-in-millis=1          | borrowTimeoutMillis  | 0
            max-wait-time-in-millis=60000      | borrowTimeoutMillis  | 60000
            max-wait-time-in-millis=${ENV=W:9} | borrowTimeoutMillis  | ${ENV=W:9}
            idle-timeout-in-seconds=0          | reclaimDelayMillis   | 87600h
            idle-timeout-in-seconds=300        | reclaimDelayMillis   | 300s
            statement-timeout-in-seconds=0     | queryTimeoutMillis   |
            statement-timeout-in-seconds=-1    | queryTimeoutMillis   |
            slow-query-threshold-in-seconds=0  | slowQueryMillis      |
            connection-leak-reclaim=true       | leakAbortMillis      |
            """)
    void payarasZerosAndDefaultsKeepTheirMeaning(String attribute, String setting, String value) {
        assertThat(payara("x.Source", "url=jdbc:x:", attribute)
                        .pool()
                        .settings()
                        .get(setting))
                .isEqualTo(value);
    }

    @Test
    void aPayaraRealmNeedsNoRestartButMustUseThePoolsLogin() {
        String realm = "security-service.auth-realm.staff.property.";
        PayaraServices services =
                new PayaraServices(Map.of(realm + "datasource-jndi", "jdbc/shop", realm + "db-user", "root"));
        AdoptionPlan plan = payara("x.Source", "url=jdbc:x:");

        services.judge("jdbc/shop", plan);

        assertThat(services.holding(List.of("jdbc/shop"))).isEmpty();
        assertThatIllegalArgumentException().isThrownBy(plan::pool).withMessageContaining("db-user");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            org.postgresql.ds.X          | ServerName=db PortNumber=6432 DatabaseName=a/b | jdbc:postgresql://db:6432/a%2Fb
            org.postgresql.ds.X          | serverName=::1 portNumber=0 databaseName=a     | jdbc:postgresql://[::1]/a
            org.postgresql.ds.X          | serverName=${ENV=H} databaseName=${ENV=D}      | jdbc:postgresql://${ENV=H}/${ENV=D}
            org.postgresql.ds.X          | Url=jdbc:postgresql://db/a serverName=db       | jdbc:postgresql://db/a
            com.mysql.cj.jdbc.X          | serverName=db port=3307 databaseName=a         | jdbc:mysql://db:3307/a
            com.microsoft.sqlserver.X    | serverName=db databaseName=a                   | jdbc:sqlserver://db;databaseName=a
            oracle.jdbc.X                | serverName=db portNumber=1521 serviceName=a    | jdbc:oracle:thin:@//db:1521/a
            """)
    void theUrlIsMadeFromItsParts(String className, String properties, String url) {
        assertThat(payara(className, properties, "").pool().settings())
                .containsEntry("url", url)
                .doesNotContainKey("driverProperties");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            url=jdbc:x://db/a serverName=d | ping=false                          | disagree
            URL=jdbc:x:a Url=jdbc:x:b      | ping=false                          | twice
            url=jdbc:x: networkProtocol=tcps | ping=false                        | only its data source class
            serverName=db                  | ping=false                          | not known
            url=jdbc:y:                    | ping=false                          | not known as the driver's own
            url=jdbc:x:                    | lazy-connection-enlistment=true     | no longer join
            url=jdbc:x:                    | sql-trace-listeners=x.Audit         | sql-trace-listeners
            url=jdbc:x:                    | max-wait-time-in-millis=${ENV=W:0}  | may be 0
            url=jdbc:x:                    | non-transactional-connections=${T}  | an expression
            """)
    void whatWouldChangeOnPayaraIsRefused(String properties, String attribute, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> payara("x.Source", properties, attribute).pool())
                .withMessageContaining(reason);
    }

    @Test
    void payarasStatementSettingsAreCarriedOver() {
        AdoptionPlan plan = payara(
                "com.microsoft.sqlserver.X",
                "url=jdbc:sqlserver://db statementPoolingCacheSize=7",
                "res-type=javax.sql.XADataSource",
                "non-transactional-connections=true",
                "statement-timeout-in-seconds=5",
                "slow-query-threshold-in-seconds=0.5",
                "connection-leak-timeout-in-seconds=60",
                "connection-leak-reclaim=true",
                "is-connection-validation-required=true",
                "connection-validation-method=table",
                "validation-table-name=DUAL",
                "statement-cache-size=40");

        assertThat(plan.pool().settings())
                .containsEntry("transactional", "false")
                .doesNotContainKey("xaDataSourceClass")
                .containsEntry("queryTimeoutMillis", "5s")
                .containsEntry("slowQueryMillis", "0.5s")
                .containsEntry("leakAbortMillis", "60s")
                .containsEntry("validationSql", "SELECT COUNT(*) FROM DUAL")
                .containsEntry("driverProperties", "disableStatementPooling=false;statementPoolingCacheSize=7");
        assertThat(plan.describe()).doesNotContain("no equal");
    }

    @Test
    void sqlOfSeveralLinesIsReadWhole() {
        String sql = "UPDATE orders, resources\nSET a=1,\norders.total=2,\nresources.free.n=3";

        assertThat(payara("x.Source", "url=jdbc:x:", "init-sql=" + sql).pool().settings())
                .containsEntry("connectSql", sql);
    }

    @Test
    void aPemBlockIsCarriedWithItsLineBreaks() {
        String pem = "-----BEGIN KEY-----\nYQ==\n-----END KEY-----\n";
        AdoptionPlan plan = payara("x.Source", "url=jdbc:x:", "property.key=" + pem);

        assertThat(DriverProperties.parse(plan.pool().settings().get("driverProperties")))
                .containsEntry("key", pem);
    }

    @Test
    void anEntryIsNotTakenForALineOfTheValueBeforeIt() {
        PayaraDomain domain = new PayaraDomain("resources.jdbc-resource.a.pool-name=Shop\nproperty.Owner=sales\n");

        assertThat(domain.get("resources.jdbc-resource.a.pool-name")).contains("Shop");
    }

    private static AdoptionPlan payara(String className, String properties, String... attributes) {
        String listing = Stream.of(
                        Stream.of(
                                "max-pool-size=32",
                                "steady-pool-size=8",
                                "pooling=true",
                                "wrap-jdbc-objects=true",
                                "datasource-classname=" + className),
                        Stream.of(attributes),
                        Stream.of(properties.split(" ")).map(property -> "property." + property))
                .flatMap(lines -> lines)
                .filter(line -> !line.isEmpty())
                .map(line -> PayaraDomain.JDBC_POOLS + "Shop." + line + "\n")
                .collect(Collectors.joining("", "", "Command get executed successfully.\n"));
        return PayaraJdbcPool.in(new PayaraDomain(listing), "Shop").plan("jdbc/shop");
    }
}
