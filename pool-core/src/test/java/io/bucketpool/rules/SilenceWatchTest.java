package io.bucketpool.rules;

import static org.assertj.core.api.Assertions.assertThat;

import io.bucketpool.Lease;
import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.TestPools;
import io.bucketpool.internal.spi.Lookout;
import io.bucketpool.internal.spi.Lookout.Sighting;
import io.bucketpool.internal.spi.Work;
import io.bucketpool.testing.Changes;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.OneDatabase;
import io.bucketpool.testing.simulation.SimulatedPool;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** When the pool looks for silence, and when it ends a call, in simulated time and at the default timeout. */
@Tag("rules")
class SilenceWatchTest extends SimulatedPool {
    private final List<Long> looks = new ArrayList<>();
    private Work work = Work.UNKNOWN;
    private Sighting truth = Sighting.FINE;
    private long endedAt = -1;
    private int forgotten;

    private final class Watched extends OneDatabase implements Lookout<Link> {
        Watched() {
            super(database);
        }

        @Override
        public List<Sighting> look(String node, List<Link> waiting, List<Link> sound, Duration patience) {
            looks.add(time.millis());
            Sighting seen = truth;
            time.sleep(seen == Sighting.SILENT ? patience.toMillis() : 10);
            return waiting.stream().map(link -> seen).toList();
        }

        @Override
        public void forget(Link link) {
            forgotten++;
        }

        @Override
        public void abandon(Link link) {
            endedAt = time.millis();
            database.abort(link);
        }

        @Override
        public Optional<Lookout<Link>> lookout() {
            return Optional.of(this);
        }

        @Override
        public Work work(Link link) {
            return work;
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, 5_000, 15_500, 29_000, 3_600_000})
    void aCallIsEndedAboutAMinuteAfterTheSilenceBegan(long soundFor) {
        Lease<Link> lease = startCall();
        time.sleep(soundFor);
        assertThat(lease.isOpen()).isTrue();

        truth = Sighting.SILENT;
        time.sleep(120_000);

        assertThat(endedAt - soundFor).isBetween(45_000L, 63_000L);
        assertThat(lease.isOpen()).isFalse();
        assertThat(picture()).isEqualTo("........");
    }

    @Test
    void shorterSilencesDoNotAddUp() {
        Lease<Link> lease = startCall();
        for (int outage = 0; outage < 20; outage++) {
            truth = Sighting.SILENT;
            time.sleep(29_000);
            truth = Sighting.FINE;
            time.sleep(17_000);
        }
        assertThat(lease.isOpen()).isTrue();
    }

    @Test
    void aBorrowerThatIsIdleOrMakesProgressCausesNoLook() {
        startCall();
        for (int call = 0; call < 50; call++) {
            work = new Work(Activity.RUNNING, time.nanos(), "", null, false);
            time.sleep(14_000);
        }
        work = new Work(Activity.IN_TRANSACTION, time.nanos(), "", null, false);
        time.sleep(600_000);
        assertThat(looks).isEmpty();
    }

    @Test
    void zeroTurnsItOffWhileThePoolRuns() {
        Lease<Link> lease = startCall();
        time.sleep(20_000);
        configure("silenceTimeoutMillis=0");
        truth = Sighting.LOST;
        time.sleep(600_000);
        assertThat(lease.isOpen()).isTrue();
        assertThat(looks).hasSize(1);
        assertThat(forgotten).isOne();

        configure("silenceTimeoutMillis=8000");
        time.sleep(9_000);
        assertThat(lease.isOpen()).isFalse();
    }

    private Lease<Link> startCall() {
        pool = TestPools.start("test", Changes.settings(""), new Watched(), time);
        Lease<Link> lease = borrow();
        work = new Work(Activity.RUNNING, time.nanos(), "", null, false);
        return lease;
    }
}
