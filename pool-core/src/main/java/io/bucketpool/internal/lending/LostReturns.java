package io.bucketpool.internal.lending;

import io.bucketpool.PoolEvent;
import io.bucketpool.internal.events.Events;
import io.bucketpool.internal.text.SafeText;

/**
 * Notices when returns keep costing their connection, so that the pool never stops pooling in silence.
 *
 * <p>A loss adds to a score, and a good return takes a little off. The score is full after three losses in a row, and in
 * time if more than one return in five is lost. It is only advice, so races on it are harmless.
 */
public final class LostReturns {
    private static final int LOSS = 4;
    private static final int FULL = 3 * LOSS;

    private final Events events;
    private volatile int score;
    private volatile String lastCause = "";

    LostReturns(Events events) {
        this.events = events;
    }

    /** Why returns keep closing their connections, or an empty string. */
    public String cause() {
        return score > FULL - LOSS ? lastCause : "";
    }

    void lost(String cause) {
        int raised = Math.min(FULL, score + LOSS);
        lastCause = SafeText.message(cause);
        score = raised;
        if (raised > FULL - LOSS) {
            events.publishUnlessRecent(
                    PoolEvent.Kind.RETURNS_FAILING, () -> "Returns keep closing their connections: " + cause);
        }
    }

    void kept() {
        int seen = score;
        if (seen > 0) {
            score = seen - 1;
        }
    }
}
