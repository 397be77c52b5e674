package io.bucketpool.internal.capacity;

import static io.bucketpool.Setting.CONNECTION_LIMIT;
import static io.bucketpool.Setting.MAX_POOL_SIZE;
import static io.bucketpool.Setting.SHARED_LIMIT;

import io.bucketpool.Ceiling;
import io.bucketpool.PoolSettings;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import io.bucketpool.internal.slot.SlotWord;
import java.util.StringJoiner;

/** Works out the {@link Ceiling}. Every view and message takes it from here. */
public final class Capacity {
    private static final int NO_LIMIT = Integer.MAX_VALUE;

    private Capacity() {}

    /** The pool's ceiling under these settings, which need not be those in force. */
    public static Ceiling ceiling(PoolContext<?> pool, PoolSettings settings) {
        int wanted = (Integer) settings.get(MAX_POOL_SIZE);
        int limit = (Integer) settings.get(CONNECTION_LIMIT);
        int shared = (Integer) settings.get(SHARED_LIMIT);
        int kept = pool.reserved.forRecovery() + pool.reserved.controls(shared > 0);
        int underLimit = limit == 0 ? NO_LIMIT : limit - kept;
        int underShared = shared == 0 ? NO_LIMIT : Math.min(shared, lowerLimitOfAnotherMember(pool));

        StringJoiner advice = new StringJoiner(", and ", "To reach " + wanted + ", raise ", ".").setEmptyValue("");
        if (underLimit < wanted) {
            advice.add("connectionLimit from " + limit + " to " + (wanted + kept)
                    + (kept == 0 ? "" : ", of which the pool keeps " + kept + " for itself"));
        }
        if (underShared < wanted) {
            advice.add("sharedLimit from " + underShared + " to at least " + wanted + " on every member");
        }
        int slots = settings.effectiveMaxPoolSize();
        int most = Math.min(slots, Math.min(underLimit, underShared));
        Setting limitedBy = most == slots ? MAX_POOL_SIZE : most == underLimit ? CONNECTION_LIMIT : SHARED_LIMIT;
        return new Ceiling(most, limitedBy, advice.toString());
    }

    /** Whether only a return could serve another borrower. */
    public static boolean isAllLent(PoolContext<?> pool) {
        Layout<?> layout = pool.layout;
        return layout.slots().filter(slot -> slot.state() == SlotWord.LENT).count()
                >= ceiling(pool, layout.settings.values()).connections();
    }

    /** A fleet obeys the lowest limit that any member has. */
    private static int lowerLimitOfAnotherMember(PoolContext<?> pool) {
        int inForce = pool.shared.limit();
        return inForce > 0 && inForce < pool.settings().count(SHARED_LIMIT) ? inForce : NO_LIMIT;
    }
}
