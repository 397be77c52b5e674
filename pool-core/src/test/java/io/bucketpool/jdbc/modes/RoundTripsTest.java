package io.bucketpool.jdbc.modes;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.jdbc.BucketDataSource;
import io.bucketpool.testing.DatabaseServer;
import io.bucketpool.testing.Relay;
import io.bucketpool.testing.jdbc.Brand;
import io.bucketpool.testing.jdbc.Teller;
import io.bucketpool.testing.jdbc.Teller.Request;
import java.sql.Connection;
import java.util.Properties;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What each kind of request costs on the network. The benchmark {@code trips} has the same beside other pools. */
@Timeout(120)
class RoundTripsTest {
    @AutoClose
    private static final Servers SERVERS = new Servers();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            # request     | setting                        | PostgreSQL, MariaDB and MySQL
            QUERY         |                                | 1  | 1  | 1
            TRANSACTION   |                                | 2  | 2  | 2
            READ_ONLY     |                                | 2  | 2  | 2
            SERIALIZABLE  |                                | 2  | 2  | 2
            FAILING       |                                | 2  | 2  | 2
            FAILING_ALONE |                                | 1  | 1  | 1
            NESTED        |                                | 4  | 4  | 4
            BY_HAND       |                                | 2  | 2  | 2
            HIBERNATE     |                                | 3  | 3  | 3
            IN_TURN       |                                | 9  | 13 | 13
            UNWRAP        |                                | 2  | 4  | 7
            SETTING       |                                | 3  | 5  | 5
            QUERY         | autoCommit=false               | 2  | 2  | 2
            TRANSACTION   | autoCommit=false               | 2  | 2  | 2
            READ_ONLY     | readOnly=true                  | 2  | 2  | 2
            TRANSACTION   | sessionReset=never             | 2  | 2  | 2
            QUERY         | returnSql=SELECT 1             | 2  | 2  | 2
            QUERY         | returnSql=DELETE FROM account WHERE id < 0 | 2 | 2 | 2
            TRANSACTION   | returnSql=SELECT 1             | 3  | 5  | 5
            """)
    void aRepeatedRequestTakes(Request request, String setting, int postgres, int mariaDb, int mySql) throws Exception {
        assertThat(new double[] {
                    count(Brand.POSTGRESQL, request, setting),
                    count(Brand.MARIADB, request, setting),
                    count(Brand.MYSQL, request, setting)
                })
                .containsExactly(postgres, mariaDb, mySql);
    }

    private static double count(Brand brand, Request request, String setting) throws Exception {
        DatabaseServer server = SERVERS.of(brand);
        String database = SERVERS.newDatabase(brand);
        try (Connection outside = server.connect(database)) {
            Teller.createTable(outside, 1);
        }
        try (Relay relay = Relay.to(server.port())) {
            Properties settings = new Properties();
            settings.put("poolName", database);
            settings.put("url", Brand.url(server, relay.port(), database));
            settings.put("bucketSize", "2");
            settings.put("connectionLimit", "1");
            settings.put("validateAfterIdleMillis", "600000");
            if (setting != null) {
                settings.put(setting.split("=")[0], setting.split("=")[1]);
            }
            try (BucketDataSource pool = new BucketDataSource(settings);
                    Teller teller = new Teller(pool, brand)) {
                return teller.roundTrips(request, relay);
            }
        }
    }
}
