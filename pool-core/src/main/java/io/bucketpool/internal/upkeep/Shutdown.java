package io.bucketpool.internal.upkeep;

import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.lending.Lender;
import io.bucketpool.internal.lending.PoolContext;
import io.bucketpool.internal.slot.Layout;
import java.util.function.BooleanSupplier;

/** Closes a pool: waiters go at once, borrowers get the grace period, and then their connections are aborted. */
public final class Shutdown {
    private Shutdown() {}

    public static <C> void run(PoolContext<C> pool, Lender<C> lender, Housekeeper<C> housekeeper) {
        Buckets<C> buckets = housekeeper.buckets;
        boolean first = housekeeper.compute(now -> {
            boolean open = !pool.isClosed();
            buckets.setMode(Layout.Mode.CLOSED);
            buckets.reclaimAll("the pool is closing");
            return open;
        });
        if (!first) {
            return;
        }
        lender.dismissWaiters();
        long grace = pool.layout.settings.nanos(Setting.CLOSE_GRACE_MILLIS);
        await(pool, housekeeper, grace, () -> buckets.all().stream().allMatch(bucket -> bucket.inUse() == 0));
        housekeeper.change(now -> buckets.slots().forEach(slot -> slot.abortIf(word -> true, CloseReason.ABORTED)));
        await(
                pool,
                housekeeper,
                pool.layout.settings.checkTimeout(),
                () -> buckets.all().isEmpty() && housekeeper.closer.isIdle());
        housekeeper.change(now -> {
            housekeeper.closer.abortAll();
            pool.alarm.stop();
        });
        pool.scheduler.release();
    }

    /** An interrupt cuts the waiting short, but the pool still closes. */
    private static void await(PoolContext<?> pool, Housekeeper<?> housekeeper, long nanos, BooleanSupplier condition) {
        try {
            housekeeper.await(condition, pool.scheduler.nanos() + nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
