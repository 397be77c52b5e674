package io.bucketpool.spring.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Setting;
import io.bucketpool.jdbc.BucketDataSource;
import java.net.URL;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.jdbc.test.autoconfigure.AutoConfigureTestDatabase;
import org.springframework.boot.jdbc.test.autoconfigure.JdbcTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.ContextConfiguration;

/** An application's own tests, as Spring Boot's test slices run them. */
class SliceTest {
    private static final String URL = "spring.datasource.url=jdbc:h2:mem:configured";
    private static final String NO_FLYWAY = "spring.flyway.enabled=false";

    @Configuration
    static class Empty {}

    @Nested
    @JdbcTest(properties = {URL, NO_FLYWAY, "spring.datasource.bucketpool.bucket-size=3"})
    @AutoConfigureTestDatabase(replace = AutoConfigureTestDatabase.Replace.NONE)
    @ContextConfiguration(classes = Empty.class)
    class OnTheConfiguredDatabase {
        @Test
        void thePoolIsOursWithItsSettings(@Autowired DataSource dataSource) throws SQLException {
            assertThat(dataSource
                            .unwrap(BucketDataSource.class)
                            .pool()
                            .settings()
                            .get(Setting.BUCKET_SIZE))
                    .isEqualTo(3);
        }
    }

    @Nested
    @JdbcTest(properties = {URL, NO_FLYWAY})
    @ContextConfiguration(classes = Empty.class)
    class OnATestDatabase {
        @Test
        void theConfiguredDatabaseIsNotReached(@Autowired DataSource dataSource) throws SQLException {
            try (Connection connection = dataSource.getConnection()) {
                assertThat(connection.getCatalog()).isNotEqualToIgnoringCase("configured");
            }
        }
    }
}
