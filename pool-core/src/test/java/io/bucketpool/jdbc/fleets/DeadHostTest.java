package io.bucketpool.jdbc.fleets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.bucketpool.testing.PgBouncer;
import io.bucketpool.testing.Postgres;
import io.bucketpool.testing.Prerequisite;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.opentest4j.TestAbortedException;

/**
 * A member's host dies without a word. A relay cannot play that, since its own system answers keepalives. So the database and
 * the fleet run in a network namespace of their own, whose firewall drops the packets of one member.
 */
@Tag("exhaustive")
class DeadHostTest extends RealFleet {
    private static final int SKIPPED = 3;
    private static final int FLOOR = 2;
    private static final int SHARE = LIMIT - 2 * FLOOR;

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, false", "POSTGRESQL, true", "MARIADB, false", "MYSQL, false"})
    void itsPermitsAreFreeInAboutAMinute(Kind kind, boolean behindPgBouncer) throws Exception {
        String missing = "A firewall in a network namespace is needed (on Debian: apt-get install iproute2 nftables)";
        List<String> command = new ArrayList<>(
                List.of(Prerequisite.onThePath("unshare", missing).toString(), "--net"));
        if (!"root".equals(System.getProperty("user.name"))) {
            command.addAll(List.of("--map-current-user", "--keep-caps"));
        }
        String nft = Prerequisite.onThePath("nft", missing).toString();
        Prerequisite.onThePath("ss", missing);
        if (new ProcessBuilder(Stream.concat(command.stream(), Stream.of(nft, "add table ip trial"))
                                .toList())
                        .start()
                        .waitFor()
                != 0) {
            Prerequisite.missing("This machine allows no firewall in a network namespace");
        }
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                DeadHostTest.class.getName(),
                kind.name(),
                String.valueOf(behindPgBouncer)));
        Process inside = new ProcessBuilder(command).redirectErrorStream(true).start();
        keep(inside::destroy);

        String output = new String(inside.getInputStream().readAllBytes(), UTF_8);

        Assumptions.assumeTrue(inside.waitFor() != SKIPPED, output);
        assertThat(inside.exitValue()).as(output).isZero();
        System.out.print(output);
    }

    /** Runs in the namespace, and refuses to run anywhere else. */
    public static void main(String[] arguments) throws Exception {
        long parent = ProcessHandle.current().parent().orElseThrow().pid();
        assertThat(Files.readSymbolicLink(Path.of("/proc/self/ns/net")))
                .isNotEqualTo(Files.readSymbolicLink(Path.of("/proc/" + parent + "/ns/net")));
        DeadHostTest test = new DeadHostTest();
        int status = 1;
        try {
            run("ip", "link", "set", "lo", "up");
            test.loseAHost(Kind.valueOf(arguments[0]), Boolean.parseBoolean(arguments[1]));
            status = 0;
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace();
            status = failure instanceof TestAbortedException ? SKIPPED : 1;
        } finally {
            test.stop();
            System.exit(status);
        }
    }

    private void loseAHost(Kind kind, boolean behindPgBouncer) throws Exception {
        launch(kind);
        int port = behindPgBouncer
                ? keep(new PgBouncer((Postgres) server, "session")).port()
                : server.port();
        String url = server.url(port, DATABASE);
        FleetMember doomed = member(url);
        FleetMember paused = member(url);
        FleetMember survivor = member(url, "minBuckets=0");
        awaitOpen(doomed, FLOOR);
        awaitOpen(paused, FLOOR);
        survivor.load(20);
        awaitOpen(survivor, SHARE);
        paused.signal("STOP");

        // The replies go first, so that the control session dies with one that is never acknowledged.
        String ports = portsOf(doomed);
        run(
                "nft",
                "add table ip dead; add chain ip dead host { type filter hook input priority 0; };"
                        + " add rule ip dead host tcp dport " + ports + " drop");
        long diedAt = System.nanoTime();
        Thread.sleep(2_000);
        run("nft", "add rule ip dead host tcp sport " + ports + " drop");
        doomed.close();

        await().during(Duration.ofSeconds(45))
                .atMost(Duration.ofSeconds(50))
                .until(() -> survivor.report().open() == SHARE);
        await().atMost(Duration.ofSeconds(25)).until(() -> survivor.report().open() > SHARE);
        System.out.printf(
                "%s: free after %s s%n",
                kind, Duration.ofNanos(System.nanoTime() - diedAt).toSeconds());
        if (kind == Kind.POSTGRESQL && !behindPgBouncer) {
            awaitOpen(survivor, LIMIT - FLOOR);
            await().during(Duration.ofSeconds(5)).until(() -> server.sessions(DATABASE) == LIMIT + 2);
            assertThat(survivor.report().open()).isEqualTo(LIMIT - FLOOR);
        } else {
            awaitOpen(survivor, LIMIT);
        }
        paused.signal("CONT");
        loadEvenly(List.of(paused, survivor));
        assertThat(survivor.report().failed()).isZero();
    }

    /** As a set in the firewall's language. */
    private static String portsOf(FleetMember member) throws Exception {
        List<String> ports = run("ss", "-Htnp", "state", "established")
                .lines()
                .filter(line -> line.contains("pid=" + member.pid() + ","))
                .map(line -> line.strip().split("\\s+")[2].replaceFirst(".*:", ""))
                .toList();
        assertThat(ports).hasSize(FLOOR + 1);
        return "{ " + String.join(", ", ports) + " }";
    }

    private static String run(String... command) throws Exception {
        command[0] = Prerequisite.onThePath(command[0], command[0] + " is not installed")
                .toString();
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
        return output;
    }
}
