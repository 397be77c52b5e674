package io.bucketpool.installer.payara;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.bucketpool.installer.pool.PoolFile;
import io.bucketpool.internal.text.PoolNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PayaraInstallerTest {
    private static final String ORDERS = "poolName=orders\nurl=jdbc:h2:mem:orders\n";

    @TempDir
    Path folder;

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

    private Path domain(String name, String configuration) throws IOException {
        Path domain =
                Files.createDirectories(folder.resolve(name + "/osgi-cache")).getParent();
        Files.writeString(Files.createDirectory(domain.resolve("config")).resolve("domain.xml"), configuration);
        return domain;
    }

    private List<PoolFile> read(String file) throws IOException {
        return PoolFile.readAll(List.of(Files.writeString(folder.resolve("0.properties"), file)));
    }
}
