package io.bucketpool.it.app;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** How long tests wait for what must happen. It is generous, since a test that passes does not use it up. */
public final class Patience {
    public static final long SECONDS = 60;

    private Patience() {}

    /** Polls on the test's own thread, which has its transaction and its naming context. */
    public static ConditionFactory eventually() {
        return Awaitility.await()
                .pollInSameThread()
                .dontCatchUncaughtExceptions()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofSeconds(SECONDS));
    }
}
