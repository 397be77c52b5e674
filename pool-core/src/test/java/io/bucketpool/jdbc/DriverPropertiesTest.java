package io.bucketpool.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.jdbc.internal.connect.DriverProperties;
import io.bucketpool.jdbc.internal.credentials.Secrets;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DriverPropertiesTest {
    private static final String LINE = "bm90IGEga2V5IGF0IGFsbA==";
    private static final String PEM = "-----BEGIN KEY-----\n" + (LINE + "\r\n").repeat(4_000) + "-----END KEY-----\n";

    @Test
    void everyShortValueOfAwkwardCharactersComesBackAsItWasGiven() {
        List<String> values = List.of("");
        for (int length = 0; length < 4; length++) {
            values = values.stream()
                    .flatMap(start -> Stream.of("", "n", " ", "\n", "\r", "\t", "\\", "\"", ";", "=", ":", "$")
                            .map(start::concat))
                    .distinct()
                    .toList();
        }
        assertThat(values).hasSizeGreaterThan(16_000).allSatisfy(value -> {
            Map<String, String> given = Map.of("a", value, "b:c", value);
            assertThat(DriverProperties.parse(DriverProperties.format(given))).isEqualTo(given);
        });
    }

    @Test
    void aLongBlockIsWrittenOnOneLineAndMayBeTypedOnMany() {
        String written = DriverProperties.format(Map.of("key", PEM));

        assertThat(written).hasLineCount(1);
        assertThat(DriverProperties.parse(written)).isEqualTo(Map.of("key", PEM));
        assertThat(DriverProperties.parse("a=1\n key:\"" + PEM + "\" \nb=2"))
                .isEqualTo(Map.of("a", "1", "key", PEM, "b", "2"));
        assertThat(new Secrets("", Map.of("key", PEM), null).scrub(written)).doesNotContain(LINE);
    }

    @Test
    void quotesAndBackslashesInAStoredTextStillStandForThemselves() {
        assertThat(DriverProperties.parse("a=\"x\\ny\";b={\"c\":\"d\"};e:f=\""))
                .isEqualTo(Map.of("a", "\"x\\ny\"", "b", "{\"c\":\"d\"}", "e:f", "\""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"a=1;b:\"marker", "a=1;b:\"marker\"c", "a=1;b:\"marker\\\""})
    void aQuoteThatDoesNotEndItsEntryIsRefused(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DriverProperties.parse(text))
                .withMessageContaining("entry 2 does not end with its closing quote")
                .withMessageNotContaining("marker");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a=b", "a;b", " a", "a\nb", "a:\""})
    void aNameThatWouldBeReadAsAnotherIsRefused(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> DriverProperties.format(Map.of(name, "1")))
                .withMessageContaining("a name cannot");
    }
}
