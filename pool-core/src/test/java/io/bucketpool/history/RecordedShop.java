package io.bucketpool.history;

import io.bucketpool.SlotSnapshot.Activity;
import io.bucketpool.internal.access.Internals;
import io.bucketpool.internal.history.PoolHistory;
import io.bucketpool.internal.recording.Keeper;
import io.bucketpool.testing.simulation.FakeConnector.Link;
import io.bucketpool.testing.simulation.OneDatabase;
import io.bucketpool.testing.simulation.SimulatedShop;
import java.util.HashMap;
import java.util.Map;

/** A shop whose database knows what each connection is running. */
class RecordedShop extends SimulatedShop {
    static final long MINUTE = 60_000;
    static final long HOUR = 60 * MINUTE;
    static final long DAY = 24 * HOUR;

    final Map<Link, io.bucketpool.internal.spi.Work> doing = new HashMap<>();

    /** What the next borrower runs. */
    String sql = "SELECT ?";

    @Override
    public void start(String settings) {
        start(settings, new OneDatabase(database) {
            @Override
            public io.bucketpool.internal.spi.Work work(Link link) {
                return doing.getOrDefault(link, io.bucketpool.internal.spi.Work.UNKNOWN);
            }
        });
    }

    @Override
    public void use(Link link) {
        super.use(link);
        does(link, Activity.RUNNING, sql);
    }

    void does(Link link, Activity activity, String statement) {
        doing.put(link, new io.bucketpool.internal.spi.Work(activity, time.nanos(), statement, null, false));
    }

    Keeper keeper() {
        return Internals.engine(pool).history;
    }

    PoolHistory history() {
        return keeper().read();
    }

    /** The wall clock, so many milliseconds after the simulation began. */
    long at(long millis) {
        return time.wallClockAtStart + millis;
    }

    /** Lets these requests go on for so long, and stops them. */
    Requests lasting(long millis, Requests requests) {
        time.sleep(millis);
        requests.stopped = true;
        return requests;
    }
}
