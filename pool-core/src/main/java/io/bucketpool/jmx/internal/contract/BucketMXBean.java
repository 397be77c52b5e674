package io.bucketpool.jmx.internal.contract;

import io.bucketpool.SlotSnapshot;
import java.util.List;

/** A bucket's operations, and its attributes but for the plain ones. */
@Description("A group of connections that come and go together.")
public interface BucketMXBean {
    @Description("Each slot, with its connection and who holds it.")
    List<SlotSnapshot> getConnections();

    @Description(
            "A line for each borrowed connection: its borrow id, its thread, the time held, its caller, and what it does with which SQL.")
    List<String> getHolders();

    @Description("Whether sweeps leave this bucket alone.")
    boolean isPinned();

    void setPinned(boolean pinned);

    @Description("Stops this bucket lending, for good. Idle connections close now, and busy ones on return.")
    String reclaim();

    @Description("Moves this bucket down past unused buckets.")
    String promote();

    @Description("Moves this bucket's busy connections to lower buckets.")
    String defragment();
}
