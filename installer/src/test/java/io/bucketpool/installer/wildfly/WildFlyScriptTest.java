package io.bucketpool.installer.wildfly;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.installer.pool.PoolFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WildFlyScriptTest {
    private static final String ORDERS = "poolName=orders\nurl=jdbc:h2:mem:orders\n";

    @TempDir
    Path folder;

    @Test
    void aFileSavedOnWindowsGivesTheSameScript() throws IOException {
        assertThat(script("\uFEFF" + ORDERS.replace("\n", "\r\n"))).isEqualTo(script(ORDERS));
    }

    @Test
    void theJndiNameFollowsThePoolsNameUnlessGiven() throws IOException {
        assertThat(script(ORDERS)).contains("jndi-name=\"java:/jdbc/orders\"");
        assertThat(script(ORDERS + "jndiName=java:jboss/datasources/Shop "))
                .contains("jndi-name=\"java:jboss/datasources/Shop\"")
                .doesNotContain("jndiName");
    }

    @Test
    void aTypoIsRefusedWithTheNearestNameAndWithoutItsValue() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> script(ORDERS + "pasword=${marker}"))
                .withMessageContaining("the nearest name is password")
                .withMessageNotContaining("marker");
    }

    @Test
    void aBadValueInAnyFileIsRefusedWithTheFilesName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> script(ORDERS, "poolName=stock\nurl=jdbc:h2:mem:\nbucketSize=1"))
                .withMessageContaining("1.properties: bucketSize=1 is refused");
    }

    @Test
    void expressionsAreLeftToTheServer() throws IOException {
        assertThat(script("poolName=orders\nurl=${env.URL}\nbucketCount=${env.BUCKETS}\nminBuckets=8"))
                .contains("|url=\\${env.URL:", "bucketCount:add(value=\"\\${env.BUCKETS}\")");
    }

    @Test
    void onWildFlyNoConfigPropertyHoldsASecret() throws IOException {
        String script =
                script("poolName=a\nurl=jdbc:x:MARKER\nuser=MARKER\npassword=MARKER\ndriverProperties=a=MARKER");

        assertThat(script.lines().filter(line -> line.contains("MARKER")))
                .isNotEmpty()
                .allMatch(line -> line.contains("recovery-password=") && !line.contains("config-properties"));
    }

    @Test
    void twoFilesCannotShareAName() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> script(ORDERS, ORDERS))
                .withMessageContaining("poolName=orders is refused");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> script(ORDERS, "poolName=stock\nurl=jdbc:h2:mem:\njndiName=java:/jdbc/orders"))
                .withMessageContaining("jndiName=java:/jdbc/orders is refused");
    }

    @Test
    void aFileThatIsMissingOrNotUtf8IsNamed() throws IOException {
        Path wide = Files.writeString(folder.resolve("wide"), ORDERS, UTF_16);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolFile.readAll(List.of(wide)))
                .withMessageEndingWith("wide: it must be saved as UTF-8");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PoolFile.readAll(List.of(folder.resolve("gone"))))
                .withMessageEndingWith("gone: there is no such file");
    }

    private String script(String... files) throws IOException {
        return WildFlyScript.STANDALONE.install(Path.of("bucketpool.rar"), read(files));
    }

    private List<PoolFile> read(String... files) throws IOException {
        List<Path> paths = new ArrayList<>();
        for (int i = 0; i < files.length; i++) {
            paths.add(Files.writeString(folder.resolve(i + ".properties"), files[i]));
        }
        return PoolFile.readAll(paths);
    }
}
