package io.bucketpool.installer.wildfly;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class WildFlyAdoptionTest {
    @Test
    void theRecordOfAnEarlierAdoptionGivesTheAttributesToPutBack() {
        String stored = "jndi-name=java%3A%2Fjdbc%2Fshop&max-pool-size=%24%7Benv.MAX%3A20%7D&min-pool-size=";

        Map<String, String> attributes = WildFlyAdoption.decode(stored);

        assertThat(attributes)
                .containsOnly(
                        entry("jndi-name", "java:/jdbc/shop"),
                        entry("max-pool-size", "${env.MAX:20}"),
                        entry("min-pool-size", ""));
        assertThat(WildFlyAdoption.encode(new TreeMap<>(attributes))).isEqualTo(stored);
    }
}
