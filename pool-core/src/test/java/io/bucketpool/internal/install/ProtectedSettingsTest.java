package io.bucketpool.internal.install;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class ProtectedSettingsTest {
    private static final List<String> PIECES =
            List.of("a", "$", "$$", "${", "}", "${env.A}", "${b:c}", "|", "=", "\n", " ", "\\", ":", "日");

    @Test
    void whateverIsTakenIsReadBackAsItWasWritten() {
        Random random = new Random(20);
        for (int round = 0; round < 5_000; round++) {
            Map<String, String> given = new HashMap<>();
            for (String name : ProtectedSettings.NAMES) {
                if (random.nextBoolean()) {
                    given.put(
                            name,
                            random.ints(1 + random.nextInt(4), 0, PIECES.size())
                                    .mapToObj(PIECES::get)
                                    .collect(Collectors.joining()));
                }
            }
            given.computeIfPresent("password", (name, value) -> value + "|user=x");
            Map<String, String> left = new HashMap<>(given);

            String text = ProtectedSettings.takeFrom(left);

            assertThat(left).isEmpty();
            assertThat(text).doesNotContain("\n");
            assertThat(ProtectedSettings.written(text)).as(text).isEqualTo(given);
        }
    }

    @Test
    void anEncryptedSecretStaysApartFromTheOthers() {
        Map<String, String> settings = new HashMap<>(Map.of("url", "jdbc:x", "password", "${ENC::main:AB==}"));

        assertThat(ProtectedSettings.takeFrom(settings)).isEqualTo("|url=jdbc:x");
        assertThat(settings).containsOnlyKeys("password");
    }

    @Test
    void aVariableThatIsNotSetIsNamedWithoutTheSecretsBesideIt() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProtectedSettings.resolved("|url=<no value for env.URL>|password=MARKER"))
                .withMessageContaining("[env.URL]")
                .withMessageNotContaining("MARKER");
    }

    @Test
    void aValueThatWouldPassForAnotherSettingIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProtectedSettings.takeFrom(new HashMap<>(Map.of("url", "jdbc:x|user=root"))))
                .withMessageContaining("url is refused");
    }
}
