package io.bucketpool.jdbc.drivers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.dialect.Dialects;
import io.bucketpool.jdbc.internal.opening.Database;
import io.bucketpool.testing.jdbc.Pools;
import io.bucketpool.testing.jdbc.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The names of the real drivers' properties. The check needs no database. */
class DriverNamesTest {
    private static final Map<String, String> URLS = Map.of(
            "postgresql", "jdbc:postgresql://127.0.0.1:1/shop",
            "mariadb", "jdbc:mariadb://127.0.0.1:1/shop",
            "mysql", "jdbc:mysql://127.0.0.1:1/shop",
            "h2", "jdbc:h2:mem:names",
            "oracle", "jdbc:oracle:thin:@//127.0.0.1:1/shop",
            "sqlserver", "jdbc:sqlserver://127.0.0.1:1",
            "db2", "jdbc:db2://127.0.0.1:1/shop");

    private static final Map<String, String> XA_CLASSES = Map.of(
            "postgresql", "org.postgresql.xa.PGXADataSource",
            "mariadb", "org.mariadb.jdbc.MariaDbDataSource",
            "mysql", "com.mysql.cj.jdbc.MysqlXADataSource",
            "h2", "org.h2.jdbcx.JdbcDataSource",
            "oracle", "oracle.jdbc.xa.client.OracleXADataSource",
            "sqlserver", "com.microsoft.sqlserver.jdbc.SQLServerXADataSource",
            "db2", "com.ibm.db2.jcc.DB2XADataSource");

    @ParameterizedTest
    @CsvSource(textBlock = """
            postgresql, sslmod,                       sslmode
            postgresql, sslmdoe,                      sslmode
            postgresql, ssl_mode,                     sslmode
            postgresql, curentShema,                  currentSchema
            mariadb,    sslMod,                       sslMode
            mariadb,    useSl,                        useSsl
            mysql,      sslMod,                       sslMode
            mysql,      severTimezone,                serverTimezone
            h2,         ACCES_MODE_DATA,              ACCESS_MODE_DATA
            h2,         DATABASE_TO_UPER,             DATABASE_TO_UPPER
            oracle,     oracle.net.encription_client, oracle.net.encryption_client
            sqlserver,  encrpyt,                      encrypt
            db2,        sslConection,                 sslConnection
            """)
    void aNearMissIsRefusedWhereverItIsGiven(String database, String typed, String meant) {
        String entry = typed + "=marker";
        for (String xaClass : new String[] {"", XA_CLASSES.get(database)}) {
            assertRefused(url(database, entry), "", xaClass, typed, "the nearest name is " + meant);
            assertRefused(URLS.get(database), entry, xaClass, typed, "the nearest name is " + meant);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://127.0.0.1:1/shop?ssl&sslMode=marker           | sslMode        | sslmode
            jdbc:postgresql://127.0.0.1:1/shop?currentschema=marker         | currentschema  | currentSchema
            jdbc:mysql://127.0.0.1:1/shop?sslmode=marker                    | sslmode        | sslMode
            jdbc:mysql://127.0.0.1:1/shop?serverTimeZone=marker             | serverTimeZone | serverTimezone
            jdbc:mysql://(host=127.0.0.1,port=1,sslmode=marker)/shop        | sslmode        | sslMode
            jdbc:mariadb://127.0.0.1:1/shop?usessl=marker                   | usessl         | useSsl
            jdbc:oracle:thin:@//127.0.0.1:1/shop?oracle.net.keepalive=marker | keepalive     | keepAlive
            jdbc:db2://127.0.0.1:1/shop:sslconnection=marker;               | sslconnection  | sslConnection
            """)
    void aCaseThatTheDriverWouldIgnoreIsRefusedInAUrl(String url, String typed, String meant) {
        assertRefused(url, "", "", typed, meant);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            postgresql | cloudSqlInstance=a dbname=a port=1 options=sslmod=a useSSL=false
            mariadb    | SSLMODE=trust useSSL=false nullCatalogMeansCurrent=true trustCertificateKeystoreUrl=a region=a
            mysql      | cacheDefaultTimezone=true haEnableJMX=true serverTimezone=UTC USER=a useUnicode=true
            mysql      | sessionVariables=a=1,sslmod=2 xdevapi.ssl-mode=REQUIRED
            h2         | mode=MySQL DB_CLOSE_DELAY=1 database_to_lower=true
            oracle     | oracle.jdbc.defaultRowPrefetch=5 oracle.net.READ_TIMEOUT=5 TNS_ADMIN=a
            sqlserver  | ENCRYPT=true database=a userName=a domainName=a accessToken=a
            db2        | currentSchema=a sslConnection=true retrieveMessagesFromServerOnGetMessage=true
            """)
    void namesThatADriverOrItsPluginsTakePass(String database, String entries) {
        for (String entry : entries.split(" ")) {
            assertThatNoException().as(entry).isThrownBy(() -> check(url(database, entry), "", ""));
            assertThatNoException().as(entry).isThrownBy(() -> check(URLS.get(database), entry, ""));
        }
        Dialects.ofUrl(URLS.get(database))
                .statementCache(5)
                .forEach((name, value) -> check(URLS.get(database), name + "=" + value, ""));
    }

    @Test
    void thePasswordOfASecondFactorPasses() {
        assertThatNoException().isThrownBy(() -> check(url("mariadb", "password2=a"), "password3=b", ""));
    }

    @Test
    void aValueIsNotTakenForAName() {
        assertThatNoException().isThrownBy(() -> check(url("sqlserver", "password={a}};encrpyt=b}"), "", ""));
        assertThatNoException().isThrownBy(() -> check(url("h2", "INIT=SET @a=1\\;MODES=2"), "", ""));
    }

    @Test
    void theCaseAndDotsOfAnEntryAreMendedUnlessItIsThenGivenTwice() throws SQLException {
        try (Pools pools = new Pools();
                Connection connection = pools.start(URLS.get("h2"), "driverProperties", "lock.timeout=1234")
                        .getConnection()) {
            assertThat(Sql.query(connection, "SELECT LOCK_TIMEOUT()")).isEqualTo("1234");
        }
        assertRefused(URLS.get("postgresql"), "sslMode=marker;sslmode=marker", "", "sslmode", "two spellings");
    }

    private static String url(String database, String entry) {
        return URLS.get(database)
                + switch (database) {
                    case "h2", "sqlserver" -> ";" + entry;
                    case "db2" -> ":traceLevel=0;" + entry + ";";
                    default -> "?connectTimeout=5&" + entry;
                };
    }

    private static void assertRefused(String url, String properties, String xaClass, String... words) {
        assertThatIllegalArgumentException()
                .as("%s %s %s", url, properties, xaClass)
                .isThrownBy(() -> check(url, properties, xaClass))
                .withMessageContainingAll(words)
                .withMessageNotContaining("marker");
    }

    private static void check(String url, String properties, String xaClass) {
        JdbcSettings settings = JdbcSettings.parse(
                Map.of("poolName", "names", "url", url, "driverProperties", properties, "xaDataSourceClass", xaClass));
        new Database(settings, ApplicationServer.NO_SERVER, settings.newSecrets()).close();
    }
}
