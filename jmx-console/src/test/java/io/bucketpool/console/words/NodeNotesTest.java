package io.bucketpool.console.words;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.CallersSnapshot;
import io.bucketpool.NodeSnapshot;
import io.bucketpool.PoolSnapshot;
import io.bucketpool.SharedLimitSnapshot;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What is said of clusters that {@code ClusterCommandsTest} does not build. */
class NodeNotesTest {

    @Test
    void equalsAndTwoAddressesOfOneServerAreNoRivals() {
        assertThat(notes(true, node("a SERVING PRIMARY EQUAL"), node("b SERVING PRIMARY EQUAL")))
                .isEmpty();
        assertThat(notes(true, node("a SERVING PRIMARY TRUE_PRIMARY"), node("b STANDBY PRIMARY TRUE_PRIMARY")))
                .isEmpty();
        assertThat(notes(true, node("a SERVING PRIMARY EQUAL"), node("b STANDBY PRIMARY CUT_OFF it has no quorum")))
                .containsExactly("Node b is cut off: it has no quorum.");
    }

    @Test
    void nodesThatAllServeAreNoRivals() {
        assertThat(notes(false, node("a SERVING PRIMARY DISPUTED"), node("b SERVING PRIMARY DISPUTED")))
                .isEmpty();
    }

    @Test
    void aDeadOldPrimaryIsNoRival() {
        assertThat(notes(true, node("a DOWN PRIMARY ABANDONED"), node("b SERVING PRIMARY TRUE_PRIMARY")))
                .containsExactly("Node a is down.");
    }

    @Test
    void inADisputeEachClaimIsGivenWithItsReason() {
        assertThat(notes(
                        true,
                        node("a STANDBY PRIMARY DISPUTED so does b"),
                        node("b STANDBY PRIMARY DISPUTED so does a"),
                        node("c STANDBY READ_ONLY UNKNOWN")))
                .containsExactly(
                        "Node a claims to be writable, and is not believed: so does b.",
                        "Node b claims to be writable, and is not believed: so does a.",
                        "Node c is read-only.",
                        "Name the true primary with accept-primary, and fence any other writable node, so that it takes no writes.");
    }

    @Test
    void aMissingGrantIsNamedThoughTheNodeServes() {
        assertThat(notes(false, node("a SERVING REPLICA SOUND its lag needs REPLICATION CLIENT")))
                .containsExactly("Node a is a replica: its lag needs REPLICATION CLIENT.");
    }

    @Test
    void onlyAPoolThatWritesAsksForAPromotion() {
        NodeSnapshot[] nodes = {node("a DOWN PRIMARY TRUE_PRIMARY"), node("b STANDBY REPLICA LAGGING")};

        assertThat(notes(true, nodes)).last().asString().contains("promote a replica");
        assertThat(notes(false, nodes)).last().isEqualTo("Node b is a lagging replica.");
    }

    @Test
    void theRivalAndTheAdviceAreNotLostAmongManyNodes() {
        NodeSnapshot[] nodes = new NodeSnapshot[64];
        Arrays.setAll(nodes, index -> node(index + " DOWN REPLICA SOUND"));
        nodes[63] = node("last STANDBY PRIMARY DISPUTED");

        assertThat(NodeNotes.inBrief(snapshot(true, nodes)))
                .hasSize(7)
                .contains(
                        "Node last claims to be writable, and is not believed.", "The command nodes tells of 59 more.")
                .last()
                .asString()
                .contains("accept-primary");
        assertThat(notes(true, nodes)).hasSize(65);
    }

    @Test
    void aFileThatIsNotObeyedComesFirstAndANodeThatHasLeftSaysWhyItStays() {
        PoolSnapshot pool = snapshot(
                true,
                "the file is empty",
                node("a SERVING PRIMARY TRUE_PRIMARY it has left"),
                node("b DRAINED REPLICA SOUND it holds a branch"));

        assertThat(NodeNotes.inBrief(pool))
                .containsExactly(
                        "The nodes stay as they are, since the file is empty.",
                        "Node a is the true primary, but it has left.",
                        "Node b is drained: it holds a branch.");
    }

    /** From its name, state, role, finding and any reason. */
    private static NodeSnapshot node(String words) {
        String[] parts = (words + " ").split(" ", 5);
        return new NodeSnapshot(
                parts[0],
                NodeSnapshot.State.valueOf(parts[1]),
                NodeSnapshot.Role.valueOf(parts[2]),
                NodeSnapshot.Finding.valueOf(parts[3]),
                "",
                -1,
                parts[4].strip(),
                0,
                0,
                0,
                0,
                "");
    }

    private static List<String> notes(boolean needsPrimary, NodeSnapshot... nodes) {
        return NodeNotes.of(snapshot(needsPrimary, nodes));
    }

    private static PoolSnapshot snapshot(boolean needsPrimary, NodeSnapshot... nodes) {
        return snapshot(needsPrimary, "", nodes);
    }

    private static PoolSnapshot snapshot(boolean needsPrimary, String nodesProblem, NodeSnapshot... nodes) {
        return new PoolSnapshot(
                "orders",
                false,
                8,
                "maxPoolSize",
                0,
                0,
                0,
                0,
                0,
                0,
                "",
                List.of(),
                List.of(nodes),
                nodesProblem,
                SharedLimitSnapshot.NONE,
                needsPrimary,
                8,
                "",
                new CallersSnapshot(List.of(), List.of(), 0, 0, ""));
    }
}
