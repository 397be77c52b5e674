package io.bucketpool.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.Setting;
import io.bucketpool.internal.settings.Cluster;
import io.bucketpool.jdbc.internal.connect.ApplicationServer;
import io.bucketpool.jdbc.internal.connect.JdbcSettings;
import io.bucketpool.jdbc.internal.connect.SessionReset;
import io.bucketpool.jdbc.internal.opening.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JdbcSettingsTest {
    private static JdbcSettings parse(String... namesAndValues) {
        Map<String, String> given = new HashMap<>(Map.of("poolName", "orders", "url", "jdbc:h2:mem:"));
        for (int i = 0; i < namesAndValues.length; i += 2) {
            given.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return JdbcSettings.parse(given);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            poolName             | ' '      | poolName is required
            url                  | ''       | url is required
            autoCommit           | yes      | autoCommit=yes is refused: it must be true or false
            transactionIsolation | NONE     | transactionIsolation=NONE is refused: it must be READ_UNCOMMITTED
            sessionReset         | often    | sessionReset=often is refused: it must be auto, always or never
            nodeRole             | chief    | nodeRole=chief is refused: it must be auto, primary, replica or any
            bucketSize           | 1        | bucketSize=1 is refused
            pasword              | marker   | the nearest name is password
            driverProperties     | a=b;marker | entry 2 is not name=value
            driverProperties     | a=marker;a=c | entry 2 repeats the name a
            """)
    void aBadSettingIsRefusedByName(String name, String value, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parse(name, value))
                .withMessageContaining(message)
                .withMessageNotContaining("marker");
    }

    @Test
    void aPasswordAndItsFileAreRefusedTogether() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> parse("password", "a", "passwordFile", "b"))
                .withMessageContaining("give one of the two");
    }

    @ParameterizedTest
    @ValueSource(strings = {"READ_COMMITTED", " read committed ", "TRANSACTION_READ_COMMITTED", "read-committed", "2"})
    void isolationIsReadAsPeopleWriteIt(String text) {
        assertThat(parse("transactionIsolation", text).defaults().isolation())
                .isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
    }

    @Test
    void driverPropertiesTakeSemicolonsOrLines() {
        assertThat(parse("driverProperties", " a = b=c ;d=e\\;f\r\ng=C:\\certs\\x\nh=;")
                        .source()
                        .driverProperties())
                .isEqualTo(Map.of("a", "b=c", "d", "e;f", "g", "C:\\certs\\x", "h", ""));
    }

    @Test
    void spacesAreDroppedAndABlankIsNoneExceptInAPassword() {
        assertThat(parse("readOnly", " TRUE ", "schema", " ", "sessionReset", "")
                        .defaults())
                .isEqualTo(parse("readOnly", "true").defaults())
                .isNotEqualTo(parse().defaults());
        assertThat(parse("password", "a ").fixed().text(Setting.PASSWORD)).isEqualTo("a ");
        assertThat(parse("password", " ").fixed().text(Setting.PASSWORD)).isEqualTo(" ");
        assertThat(parse("password", "").fixed().text(Setting.PASSWORD)).isNull();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "\n", "\r\n", "\r", "\n\n"})
    void aPasswordFileLosesItsLineBreakAndNothingElse(String end, @TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("password"), "\uFEFF pässword " + end);
        JdbcSettings settings = parse("passwordFile", file.toString(), "url", "jdbc:h2:mem:");
        try (Database database = new Database(settings, ApplicationServer.NO_SERVER, settings.newSecrets())) {
            assertThat(database.credentials().asOfNow().password()).isEqualTo(" pässword ");
        }
    }

    @Test
    void eachWordOfAChoiceHasItsOwnMeaning() {
        assertThat(Setting.SESSION_RESET.choices())
                .map(word -> parse("sessionReset", word).defaults().sessionReset())
                .containsExactly(SessionReset.values());
        assertThat(Setting.NODE_ROLE.choices())
                .map(word -> parse("nodeRole", word, "nodes", "a", "url", "jdbc:postgresql://{node}/")
                        .cluster()
                        .role())
                .containsExactlyInAnyOrder(Cluster.Wanted.values());
        assertThat(Setting.TRANSACTION_ISOLATION.choices())
                .map(word -> parse("transactionIsolation", word).defaults().isolation())
                .containsExactly(1, 2, 4, 8);
        assertThat(List.of(1, 2, 4, 8))
                .allMatch(level -> level.equals(parse("transactionIsolation", level.toString())
                        .defaults()
                        .isolation()));
    }
}
