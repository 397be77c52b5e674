package io.bucketpool.jdbc;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The settings {@code nodes} and {@code nodeRole}. */
class NodeSettingsTest {
    @ParameterizedTest
    @ValueSource(strings = {"db1:5432,[::1]:5433", " db1:5432 , [::1]:5433, ", "db1:5432\r\n\t[::1]:5433"})
    void aListIsReadAsPeopleTypeIt(String nodes) {
        Cluster cluster =
                parse("jdbc:postgresql://{node}/a", nodes, " Primary ").cluster();

        assertThat(cluster)
                .isEqualTo(new Cluster(List.of("db1:5432", "[::1]:5433"), null, Cluster.Wanted.PRIMARY, false));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://db/a     | a, b                  | ''      | nodes is refused: url must have {node}
            jdbc:postgresql://{node}/a | ' , '                 | ''      | nodes is required
            jdbc:postgresql://db/a     | ''                    | primary | nodeRole=primary is refused
            jdbc:postgresql://{node}/a | a, b                  | master  | auto, primary, replica or any
            jdbc:postgresql://{node}/a | a, b, a               | ''      | lists a twice
            jdbc:postgresql://{node}/a | a, me:MARKER@b        | ''      | entry 2 is not a host
            jdbc:postgresql://{node}/a | a;b                   | ''      | entry 1 is not a host
            jdbc:postgresql://{node}/a | jdbc:postgresql://b/a | ''      | entry 1 is not a host
            jdbc:postgresql://{node}/a?targetServerType=primary | a | any | use nodeRole
            jdbc:h2:tcp://{node}/a     | a, b                  | replica | only PostgreSQL, MariaDB and MySQL
            """)
    void aMistakeIsRefusedByName(String url, String nodes, String role, String message) {
        assertThatThrownBy(() -> parse(url, nodes, role))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message)
                .hasMessageNotContaining("MARKER");
    }

    @Test
    void aListPastTheLimitIsRefused() {
        String nodes = IntStream.range(0, 65).mapToObj(index -> "db" + index).collect(joining(","));

        assertThatThrownBy(() -> parse("jdbc:mysql://{node}/a", nodes, "")).hasMessageContaining("at most 64");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:postgresql://{node}/a | a  | nodes and nodesFile are refused together
            jdbc:postgresql://db/a     | '' | nodesFile is refused: url must have {node}
            jdbc:postgresql://{node}/a?targetServerType=primary | '' | nodesFile is refused: url has targetServerType
            """)
    void aFileIsRefusedWhereAListWouldBe(String url, String nodes, String message) {
        assertThatThrownBy(
                        () -> JdbcSettings.parse(Map.of("poolName", "p", "url", url, "nodes", nodes, "nodesFile", "f")))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(message);
    }

    private static JdbcSettings parse(String url, String nodes, String role) {
        return JdbcSettings.parse(Map.of("poolName", "p", "url", url, "nodes", nodes, "nodeRole", role));
    }
}
