package io.bucketpool.jdbc.databases;

import static io.bucketpool.testing.jdbc.Sql.execute;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.jdbc.internal.JdbcPool;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class H2Test extends DatabaseContract {
    /** This mode has client info. */
    private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";MODE=DB2";

    @Override
    Connection createDatabase() throws SQLException {
        return DriverManager.getConnection(url, "sa", "h2-password");
    }

    @Override
    JdbcPool start(String... settings) {
        return pools.start(
                url,
                Stream.concat(Stream.of("user", "sa", "password", "h2-password"), Stream.of(settings))
                        .toArray(String[]::new));
    }

    @Override
    Class<? extends Connection> driverConnection() {
        return org.h2.jdbc.JdbcConnection.class;
    }

    @Override
    String xaDataSourceClass() {
        return "org.h2.jdbcx.JdbcDataSource";
    }

    @Override
    String sessionIdSql() {
        return "SELECT SESSION_ID()";
    }

    @Override
    String slowSql() {
        return "SELECT SUM(RAND()) FROM SYSTEM_RANGE(1, 10000000000)";
    }

    @Override
    String slowInsertSql() {
        return "INSERT INTO item " + slowSql().replace("SELECT ", "SELECT 0 * ");
    }

    @Override
    String countRunningSlowSql() {
        return "SELECT COUNT(*) FROM INFORMATION_SCHEMA.SESSIONS WHERE EXECUTING_STATEMENT LIKE '%SUM(RAND%' AND SESSION_ID <> SESSION_ID()";
    }

    @Override
    void kill(String sessionId) throws SQLException {
        execute(outside, "CALL ABORT_SESSION(" + sessionId + ")");
    }

    @Test
    void largeObjectsAndNestedValuesAreWrappedAndOnlyReadAfterTheHandleHasClosed() throws Exception {
        Clob nested;
        Reader reader;
        try (Connection handle = start().getConnection();
                PreparedStatement echo = handle.prepareStatement("SELECT ARRAY[CAST(? AS CLOB)]")) {
            Clob text = handle.createClob();
            try (Writer writer = text.setCharacterStream(1)) {
                writer.write("ab");
            }
            echo.setClob(1, text);
            ResultSet row = echo.executeQuery();
            row.next();
            nested = (Clob) ((Object[]) row.getArray(1).getArray())[0];
            reader = nested.getCharacterStream();
            assertThat(reader.read()).isEqualTo('a');
        }
        assertThat(nested.getSubString(1, 2)).isEqualTo("ab");
        assertThatThrownBy(() -> nested.setString(1, "c")).hasMessageContaining("is closed");
        assertThatThrownBy(reader::read).isInstanceOf(IOException.class).hasMessage("The connection is closed");
    }
}
