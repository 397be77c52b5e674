package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.bucketpool.BorrowException;
import io.bucketpool.Lease;
import io.bucketpool.PoolObserver;
import io.bucketpool.testing.simulation.FakeConnector;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a pool tells its observers, and Flight Recorder. */
@Tag("rules")
class ObserverTest extends SimulatedPool {
    private final List<String> heard = new CopyOnWriteArrayList<>();

    private final PoolObserver observer = new PoolObserver() {
        @Override
        public void waited(long nanos) {
            heard.add("waited " + nanos / 1_000_000);
        }

        @Override
        public void used(long nanos) {
            heard.add("used " + nanos / 1_000_000);
        }

        @Override
        public void connected(long nanos) {
            heard.add("connected " + nanos / 1_000_000);
        }
    };

    @Test
    void anObserverHearsEachWaitUseAndConnect() {
        start("bucketSize=2");
        Lease<FakeConnector.Link> earlier = borrow();
        database.connectMillis = 70;
        pool.addObserver(observer);

        Lease<FakeConnector.Link> atOnce = borrow();
        Lease<FakeConnector.Link> afterGrowth = borrow();
        time.sleep(5);
        giveBack(List.of(earlier, atOnce, afterGrowth, afterGrowth));

        assertThat(heard)
                .containsExactlyInAnyOrder(
                        "waited 0", "connected 70", "connected 70", "waited 70", "used 75", "used 5");
    }

    @Test
    void anObserverThatThrowsHarmsNobodyAndOneThatIsRemovedHearsNothing() {
        start("bucketSize=2");
        useOnce();
        pool.addObserver(new PoolObserver() {
            @Override
            public void used(long nanos) {
                throw new AssertionError("A fault in metrics");
            }
        });
        pool.addObserver(observer);
        useOnce();
        pool.removeObserver(observer);
        useOnce();

        assertThat(heard).containsExactly("waited 0", "used 0");
        assertThat(picture()).isEqualTo("..");
    }

    @Test
    void aFlightRecordingHasSlowBorrowsTimeoutsConnectsGrowthAndReclamation(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("pool.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            database.connectMillis = 70;
            start("bucketSize=2 bucketCount=2 borrowTimeoutMillis=300");
            List<Lease<FakeConnector.Link>> all = borrow(4);
            assertThatThrownBy(pool::borrow).isInstanceOf(BorrowException.class);
            giveBack(all);
            time.sleep(3 * DELAY);
            recording.dump(file);
        }

        Map<String, List<RecordedEvent>> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.hasField("pool") && pool.name().equals(event.getValue("pool")))
                .collect(Collectors.groupingBy(
                        event -> event.getEventType().getName().replace("io.bucketpool.", "")));
        assertThat(events).containsOnlyKeys("SlowBorrow", "Timeout", "Connect", "BucketAdded", "BucketReclaimed");
        assertThat(events.get("SlowBorrow"))
                .extracting(event -> event.getDuration("took").toMillis())
                .containsExactly(70L, 70L);
        assertThat(events.get("Timeout"))
                .extracting(event -> event.getDuration("took").toMillis())
                .containsExactly(300L);
        assertThat(events.get("Connect")).hasSize(4).allMatch(event -> event.getBoolean("succeeded"));
    }
}
