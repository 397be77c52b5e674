package io.bucketpool.rar.install;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.internal.text.PoolNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallerTest {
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
    void payarasBootSettingsAreNoMoreReadableThanThePoolsFile() throws IOException {
        List<PoolFile> pools = read(ORDERS);
        Path source = folder.resolve("0.properties");
        for (String permissions : List.of("rw-r--r--", "rw-------")) {
            Files.setPosixFilePermissions(source, PosixFilePermissions.fromString(permissions));

            PayaraBoot.write(folder.resolve("boot"), Path.of("bucketpool.rar"), pools, List.of(source));

            assertThat(Files.getPosixFilePermissions(folder.resolve("boot.xml")))
                    .isEqualTo(PosixFilePermissions.fromString(permissions));
        }
    }

    @Test
    void payaraDomainsThatWouldShareTheirNameInXaAreRefused() throws IOException {
        List<Path> running = List.of(domain("one", "<domain/>"));
        domain("named", "<property name='xa-servername'/>");
        XaServerName.requireUnique("app1", running);
        assertThatIOException()
                .isThrownBy(() -> XaServerName.requireUnique("localhost.localdomain", running))
                .withMessageContainingAll("is called localhost", "xa-servername=");

        domain("two", "<domain/>");

        assertThatIOException()
                .isThrownBy(() -> XaServerName.requireUnique("app1", running))
                .withMessageContainingAll("one", "two", "xa-servername=");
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

    @Test
    void payaraGetsNamesThatItAllows() throws IOException {
        assertThat(PoolNames.inPayara("orders_2-eu")).isEqualTo("orders_2-eu");
        assertThat(PoolNames.inPayara("-a.b ü")).isEqualTo("_2Da_2Eb_20_C3_BC");
        PoolFile wildFlyStyle = read(ORDERS + "jndiName=java:/jdbc/orders").get(0);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> PayaraPool.of(wildFlyStyle))
                .withMessageContaining("jndiName=java:/jdbc/orders is refused");
    }

    @Test
    void onPayaraAnotherResourcesNameIsTakenAndThePoolsOwnIsNot() {
        PayaraDomain domain = new PayaraDomain("""
                resources.jdbc-resource.jdbc/old.jndi-name=jdbc/old
                resources.jdbc-resource.jdbc/old.pool-name=orders
                resources.connector-resource.jdbc/a\\.b.jndi-name=jdbc/a.b
                resources.connector-resource.jdbc/a\\.b.pool-name=orders
                """);

        assertThat(domain.isTaken("jdbc/old", "orders")).isTrue();
        assertThat(domain.isTaken("jdbc/a.b", "stock")).isTrue();
        assertThat(domain.isTaken("jdbc/a.b", "orders")).isFalse();
        assertThat(domain.isTaken("jdbc/new", "orders")).isFalse();
    }

    @Test
    void ourFlagsStandAnywhereAndTheRestGoToTheTool() {
        Arguments arguments =
                new Arguments(List.of("--dry-run", "Shop", "--port", "4848", "--target", "group", "-u=me"));

        assertThat(arguments.operands).containsExactly("Shop");
        assertThat(arguments.toolOptions).containsExactly("--port", "4848", "-u=me");
        assertThat(arguments.value("--target")).hasValue("group");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> arguments.allowing("--target"))
                .withMessageStartingWith("--dry-run is refused");
    }

    private Path domain(String name, String configuration) throws IOException {
        Path domain =
                Files.createDirectories(folder.resolve(name + "/osgi-cache")).getParent();
        Files.writeString(Files.createDirectory(domain.resolve("config")).resolve("domain.xml"), configuration);
        return domain;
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
