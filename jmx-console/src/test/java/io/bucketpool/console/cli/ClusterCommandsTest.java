package io.bucketpool.console.cli;

import static io.bucketpool.console.RunningPool.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.jr.ob.JSON;
import io.bucketpool.console.RunningCluster;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import javax.management.Attribute;
import javax.management.ObjectName;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an operator sees of a real cluster in trouble, and how they settle it. */
class ClusterCommandsTest extends ConsoleFixture {
    @AutoClose
    RunningCluster cluster;

    String first;
    String second;

    @BeforeEach
    void start() throws Exception {
        cluster = new RunningCluster(2);
        first = cluster.nodes.name(0);
        second = cluster.nodes.name(1);
    }

    @Test
    void aLaggingReplicaIsNamedWithItsLag() throws Exception {
        patiently().untilAsserted(() -> run("status", "cluster").succeeds().contains("cluster: Lending.\n"));
        run("set", "cluster", "maxReplicaLagMillis=1s").succeeds();
        cluster.nodes.pause(1);
        cluster.write();

        awaitStatus("cluster: Lending. Node " + second + " is a lagging replica: it is too far behind");
        run("nodes").succeeds().containsPattern(second + " +standby +replica +0 +0 +0 +0 +lagging +[\\d.]+ s +1\n");
        List<?> pools = (List<?>) JSON.std.mapFrom(run("nodes", "--json").out()).get("pools");
        Map<?, ?> replica = (Map<?, ?>) ((List<?>) ((Map<?, ?>) pools.get(0)).get("nodes")).get(1);
        assertThat(replica.get("finding")).isEqualTo("LAGGING");
        assertThat((Integer) replica.get("lagMillis")).isGreaterThanOrEqualTo(1_000);
        assertThat((Long) attributes(second, "LagMillis").get(0)).isGreaterThanOrEqualTo(1_000);
        run("accept-primary", "cluster", "--node", second).failsWith(1).contains(second);
    }

    @Test
    void statusSaysWhatEachNodeClaimsAndAcceptPrimarySettlesIt() throws Exception {
        cluster.split();
        awaitStatus(
                "cluster: Lending. Node " + first + " claims to be writable, and is not believed: ",
                "Node " + second + " is the true primary.",
                "Fence " + first);
        assertThat(attributes(first, "Role", "Finding", "Timeline")).containsExactly("PRIMARY", "ABANDONED", "1");
        run("status")
                .reads()
                .contains("is not believed: " + attributes(first, "Reason").get(0) + ".");

        cluster.nodes.server(1).stop();
        awaitStatus(
                "cluster: No writable node can serve. Node " + first + " claims to be writable",
                "Node " + second + " is down, and is still the true primary.",
                "accept-primary");
        run("accept-primary", "cluster").failsWith(2).contains("--node");
        run("accept-primary", "cluster", "--node", "127.0.0.1:1").failsWith(5).contains("It has " + first);
        run("accept-primary", "cluster", "--node", second).failsWith(1).contains(second);

        run("accept-primary", "cluster", "--node", first).succeeds().contains(first);
        cluster.write();
        assertThat(cluster.nodes.items(0)).isEqualTo(1);
    }

    @Test
    void severalServersAreAllFoundReadyFirstAndWhatIsHalfDoneIsSaid() throws Exception {
        cluster.split();
        String down;
        try (Endpoint stopped = new Endpoint(folder)) {
            down = stopped.url();
        }
        try (Endpoint readOnly = new Endpoint(Files.createDirectory(folder.resolve("other")), "readonly")) {
            accept(first, endpoint.url(), down).failsWith(3).startsWith("No server was changed, since 1 of 2");
            Outcome refused = accept(first, readOnly.url(), endpoint.url());
            refused.failsWith(4).startsWith("No server has accepted");
            assertThat(refused.out()).contains(readOnly.url() + ": FAILED", endpoint.url() + ": Not asked.");
            assertThat(attributes(first, "Finding")).containsExactly("ABANDONED");

            accept(first, endpoint.url(), readOnly.url())
                    .failsWith(4)
                    .contains("accepted by " + endpoint.url() + ", but not by " + readOnly.url());
            cluster.awaitServing(0);
        }
        try (Endpoint other = new Endpoint(folder)) {
            accept(second, endpoint.url(), other.url()).succeeds().hasLineCount(2);
            cluster.awaitServing(1);
        }
    }

    @Test
    void statusNamesTheFleet() {
        run("set", "cluster", "sharedLimit=10").succeeds();

        awaitStatus("of 10; the fleet is named cluster, and this member's floor is 2");
    }

    private Outcome accept(String node, String url, String another) {
        return runOn(url, "--url", another, "accept-primary", "cluster", "--node", node);
    }

    private static List<Object> attributes(String node, String... names) throws Exception {
        ObjectName mbean = new ObjectName("io.bucketpool:type=Node,pool=cluster,name=" + ObjectName.quote(node));
        return ManagementFactory.getPlatformMBeanServer().getAttributes(mbean, names).asList().stream()
                .map(Attribute::getValue)
                .toList();
    }

    private void awaitStatus(String... fragments) {
        patiently().untilAsserted(() -> run("status", "cluster").reads().contains(fragments));
    }
}
