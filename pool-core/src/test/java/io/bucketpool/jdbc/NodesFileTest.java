package io.bucketpool.jdbc;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.NodeSnapshot;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.testing.FreePort;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** How a pool starts with {@code nodesFile}. */
class NodesFileTest {
    @AutoClose
    private final BucketDataSource dataSource = new BucketDataSource();

    @TempDir
    private Path folder;

    static Stream<byte[]> savedLists() {
        return Stream.of(
                "east\nwest".getBytes(UTF_8),
                "\uFEFFeast,\u00A0west,\r\n\r\n".getBytes(UTF_8),
                "# Z\u00FCrich\r\teast # the primary\r#north\rwest\r".getBytes(UTF_8));
    }

    @ParameterizedTest
    @MethodSource("savedLists")
    void aListIsReadAsPeopleSaveIt(byte[] saved) throws IOException, SQLException {
        use("jdbc:h2:mem:{node}", Files.write(folder.resolve("nodes"), saved));

        dataSource.getConnection().close();

        assertThat(dataSource.pool().snapshot().nodes()).map(NodeSnapshot::name).containsExactly("east", "west");
    }

    @ParameterizedTest
    @CsvSource({
        "missing, there is no such file",
        "., it is not a file",
        "empty, it lists no node",
        "huge, it has over 65536 bytes",
        "wide, it is not UTF-8 text",
        "other, entry 1 is not a host"
    })
    void aWrongFileIsRefusedByName(String name, String why) throws IOException {
        Files.writeString(folder.resolve("empty"), "\n");
        Files.writeString(folder.resolve("huge"), "east" + " ".repeat(1 << 16));
        Files.writeString(folder.resolve("wide"), "\uFEFFeast", UTF_16LE);
        Files.writeString(folder.resolve("other"), "password=MARKER");
        use("jdbc:h2:mem:{node}", folder.resolve(name));

        assertThatThrownBy(dataSource::getConnection)
                .hasMessageContainingAll("nodesFile=" + folder, why)
                .hasMessageNotContaining("MARKER");
    }

    @Test
    void aNodeThatTheDriverRefusesIsFoundWithoutAConnectAndWithoutTheSecret() throws IOException {
        String nobody = "127.0.0.1:" + FreePort.take();
        use("jdbc:postgresql://{node}/a?password=MARKER", Files.writeString(folder.resolve("nodes"), nobody));
        var connector = Internals.engine(dataSource.pool()).pool.database;

        assertThatThrownBy(() -> connector.checkNodes(List.of(nobody, "127.0.0.1:54x")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("127.0.0.1:54x")
                .hasMessageNotContaining("MARKER");
    }

    @Test
    void theDriversOwnLogOfABadNodeHasNoPassword() throws IOException {
        use("jdbc:postgresql://{node}/a?password=MARKER", Files.writeString(folder.resolve("nodes"), "127.0.0.1:1/a"));
        ByteArrayOutputStream logged = new ByteArrayOutputStream();
        StreamHandler handler = new StreamHandler(logged, new SimpleFormatter());
        Logger driversLog = Logger.getLogger("org.postgresql");
        driversLog.addHandler(handler);
        try {
            assertThatThrownBy(dataSource::getConnection).hasMessageContaining("no driver");
        } finally {
            driversLog.removeHandler(handler);
            handler.close();
        }

        assertThat(logged.toString(UTF_8)).contains("127.0.0.1:1/a").doesNotContain("MARKER");
    }

    private void use(String url, Path file) {
        dataSource.setUrl(url);
        dataSource.setNodesFile(file.toString());
    }
}
