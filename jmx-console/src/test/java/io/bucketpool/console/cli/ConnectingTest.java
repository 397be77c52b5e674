package io.bucketpool.console.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.console.RunningPool;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectingTest extends ConsoleFixture {
    private static final String RMI = "service:jmx:rmi:///jndi/rmi://127.0.0.1:%d/jmxrmi";
    private static final String WILDFLY = "service:jmx:remote+http://127.0.0.1:%d";

    @AutoClose
    final RunningPool orders = new RunningPool("orders");

    @ParameterizedTest
    @ValueSource(strings = {"%s", "%s\n", "%s\r\n", "\uFEFF%s\r\n\r\n"})
    void aPasswordFileIsReadAsEditorsSaveItAndBeatsTheEnvironment(String form) throws Exception {
        Path file = Files.writeString(folder.resolve("password"), form.formatted(Endpoint.PASSWORD));

        as("operator", "stale", "status", "--password-file=" + file).succeeds().startsWith("orders: Lending.");
    }

    @Test
    void aFailedLoginSaysWhatToCheck() {
        as("operator", "wrong-MARKER", "status").failsWith(4).contains("wrong user or password");
        Outcome.of(Map.of(), "--url", endpoint.url(), "status").failsWith(4).contains("give --user");
        as("operator", "", "status", "--password-file=" + folder.resolve("absent"))
                .failsWith(1)
                .contains("Cannot read", "absent");
    }

    @Test
    void aReadOnlyUserSeesEverythingAndChangesNothing() throws Exception {
        as("viewer", Endpoint.PASSWORD, "status").succeeds().contains("Lending");
        as("viewer", Endpoint.PASSWORD, "export", "orders").succeeds().contains("bucketSize=2");

        as("viewer", Endpoint.PASSWORD, "suspend", "orders").failsWith(4).contains("Access denied");

        assertThat(orders.get("Suspended")).isEqualTo(false);
    }

    @Test
    void tlsIsNeverQuietlyGoneWithout() {
        as("operator", Endpoint.PASSWORD, "status", "--tls").failsWith(3).contains("TLS");
    }

    @ParameterizedTest
    @ValueSource(strings = {RMI, WILDFLY})
    void aServerThatIsSilentOrGoneIsUnreachable(String address) throws Exception {
        String url;
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            url = address.formatted(silent.getLocalPort());
            Outcome.of(Map.of(), "--url", url, "--timeout=1", "status")
                    .failsWith(3)
                    .contains("Cannot reach " + url + ": No answer within 1 s");
        }
        Outcome.of(Map.of(), "--url", url, "--timeout=60", "status")
                .failsWith(3)
                .contains("Connection refused");
    }

    @Test
    void aProcessThatIsNoJvmIsLeftAlone() throws Exception {
        Process other = new ProcessBuilder("sleep", "600").start();
        try {
            Outcome.of(Map.of(), "--pid=" + other.pid(), "status").failsWith(3).contains("not among this user's JVMs");
            assertThat(other.isAlive()).isTrue();
        } finally {
            other.destroy();
        }
    }

    @Test
    void jconsoleWithoutADisplaySaysSo() {
        as("operator", Endpoint.PASSWORD, "jconsole").failsWith(1).contains("needs a display");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            status                                       | Give either --url or --pid
            --pid=1 --url=x status                       | Give either --url or --pid
            --url=localhost:9990 status                  | must be like service:jmx:remote+http://HOST:9990
            --url=service:jmx:rmi://me:MARKER@x status   | takes no user or password
            --pid=1 --password MARKER status             | A password is never an argument
            --pid=1 status --password=MARKER             | A password is never an argument
            --pid=1 status -pMARKER                      | A password is never an argument
            --pid=1 status --secret=MARKER               | Unknown option --secret
            --pid=1 rotate-credentials orders me MARKER  | Too many arguments for rotate-credentials
            --pid=1 stats                                | the nearest is status
            --pid=1                                      | Missing required subcommand
            --pid=1 abort orders seven                   | 'seven' is refused
            --pid=1 watch --interval=0                   | at least 0.1
            """)
    void wrongArgumentsAreNamedBeforeAnythingIsReached(String typed, String message) {
        Outcome.of(Map.of(), typed.split(" ")).failsWith(2).contains(message);
    }

    private Outcome as(String user, String password, String... command) {
        String[] arguments = Stream.concat(
                        Stream.of(command), Stream.of("--url", endpoint.url(), "--user", user, "--timeout=60"))
                .toArray(String[]::new);
        return Outcome.of(Map.of("BUCKETPOOL_JMX_PASSWORD", password), arguments);
    }
}
