package io.bucketpool.testing.simulation;

import io.bucketpool.Connector;
import io.bucketpool.internal.spi.DatabaseConnector;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A database in simulated time, which can be slow, full, down or silent. */
public final class FakeConnector implements Connector<FakeConnector.Link> {
    /** Longer than any test. */
    public static final long HANG = 1_000_000_000;

    /** One connection. */
    public static final class Link {
        public final int number;
        public final long openedAt;
        public long checkedAt = -1;
        public long closedAt = -1;
        public int closesBegun;
        public boolean aborted;
        public boolean dirty;
        public boolean dead;
        public boolean silent;
        /** Even the calls that need no network throw. */
        public boolean confused;

        public int checks;

        /** The thread that is using it, and when it made its last call. */
        public long user = DatabaseConnector.UNUSED;

        public long lastCall;

        public Link(int number, long openedAt) {
            this.number = number;
            this.openedAt = openedAt;
        }

        public boolean isClosed() {
            return closedAt >= 0;
        }
    }

    private final FakeScheduler time;
    public final List<Link> links = new ArrayList<>();
    public final List<Long> attemptTimes = new ArrayList<>();

    public long connectMillis;
    public long checkMillis;
    public long closeMillis;
    public long resetMillis;
    public int capacity = Integer.MAX_VALUE;
    public int reserved;
    public Error thrownByAll;

    public int connecting;
    public int mostConnecting;
    public int mostAtOnce;

    public FakeConnector(FakeScheduler time) {
        this.time = time;
    }

    public int open() {
        return (int) links.stream().filter(link -> !link.isClosed()).count();
    }

    @Override
    public Link open(Duration timeout) throws IOException {
        attemptTimes.add(time.millis());
        mostConnecting = Math.max(mostConnecting, ++connecting);
        mostAtOnce = Math.max(mostAtOnce, open() + connecting);
        take(connectMillis);
        connecting--;
        if (open() >= capacity) {
            throw new IOException("too many connections");
        }
        links.add(new Link(links.size(), time.millis()));
        return links.get(links.size() - 1);
    }

    @Override
    public boolean isAlive(Link link, Duration timeout) {
        link.checks++;
        take(link.silent ? HANG : checkMillis);
        link.checkedAt = time.millis();
        failIfAsked();
        return !link.dead;
    }

    @Override
    public void close(Link link) {
        link.closesBegun++;
        take(link.silent ? HANG : closeMillis);
        link.closedAt = time.millis();
        failIfAsked();
    }

    @Override
    public void abort(Link link) {
        link.aborted = true;
        link.closedAt = time.millis();
    }

    @Override
    public boolean needsReset(Link link) {
        if (link.confused) {
            throw new IllegalStateException("in the driver");
        }
        return link.dirty;
    }

    @Override
    public String remoteId(Link link) {
        if (link.confused) {
            throw new IllegalStateException("in the driver");
        }
        return Integer.toString(link.number);
    }

    @Override
    public void reset(Link link) {
        take(resetMillis);
        failIfAsked();
        link.dirty = false;
    }

    @Override
    public int reservedConnections() {
        return reserved;
    }

    private void take(long millis) {
        if (millis > 0) {
            time.sleep(millis);
        }
    }

    private void failIfAsked() {
        if (thrownByAll != null) {
            throw thrownByAll;
        }
    }
}
