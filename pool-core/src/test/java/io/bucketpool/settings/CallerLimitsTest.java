package io.bucketpool.settings;

import static io.bucketpool.Setting.CALLER_LIMITS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code callerLimits} as people type it. */
class CallerLimitsTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            NONE                                    | none
            ''                                      | none
            a.B:4;a.batch:2                         | a.B:4;a.batch:2
            ' a.B : 4 , a.batch.*=2; '              | a.B:4;a.batch:2
            a.B#run():1;a.B::stop:2;a.B$Inner:3     | a.B.run:1;a.B.stop:2;a.B.Inner:3
            de.büro.Größe:1                         | de.büro.Größe:1
            """)
    void itIsReadIntoItsUsualSpelling(String typed, String usual) {
        assertThat(CALLER_LIMITS.parse(typed)).isEqualTo(usual);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            a.B              | entries such as
            a.B:four         | entries such as
            a.B:-1           | entries such as
            a.B:0            | at least 1
            a.B:70000        | from 1 to 65536
            a.B:1;a.B.*:2    | listed twice
            a..B:1           | one package, class or method
            a.B:1 a.C:2      | one package, class or method
            a.B.x > C.y:1    | one package, class or method
            *Report:1        | one package, class or method
            """)
    void aMistakeIsRefusedByName(String typed, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> CALLER_LIMITS.parse(typed))
                .withMessageContainingAll("callerLimits=", reason);
    }

    @Test
    void itsSizeIsBounded() {
        String many =
                IntStream.range(0, 100_000).mapToObj(i -> "a.B" + i + ":1").collect(joining(";"));

        assertThatIllegalArgumentException()
                .isThrownBy(() -> CALLER_LIMITS.parse(many))
                .withMessageContaining("at most 64");
        assertThatIllegalArgumentException().isThrownBy(() -> CALLER_LIMITS.parse("a.".repeat(100_000) + "B:1"));
    }
}
