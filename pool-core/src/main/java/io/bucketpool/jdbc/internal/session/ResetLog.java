package io.bucketpool.jdbc.internal.session;

import io.bucketpool.SessionResets;
import java.util.concurrent.atomic.LongAdder;

/** One pool's resets, for its operators. */
public final class ResetLog {
    private final LongAdder count = new LongAdder();

    public SessionResets read() {
        return new SessionResets(count.sum(), java.util.List.of(), "");
    }
}
