package io.bucketpool.internal.upkeep;

import io.bucketpool.CloseReason;
import io.bucketpool.Setting;
import io.bucketpool.internal.slot.Slot;
import io.bucketpool.internal.slot.SlotWord;
import java.util.List;

/** Keeps everything that is open, opening or closing within {@code connectionLimit}. Guarded by the pool's lock. */
final class ConnectionBudget<C> {
    private final Buckets<C> buckets;
    private final int reserved;

    /** Connections for buckets, from the start of the connect to the end of the close. */
    private int spent;

    private int asidesWanted;
    private int asidesAdmitted;

    ConnectionBudget(Buckets<C> buckets, int reserved) {
        this.buckets = buckets;
        this.reserved = reserved;
    }

    /** How many more connects may start. */
    int room() {
        return allowance() - spent;
    }

    void spend() {
        spent++;
    }

    void refund(int connections) {
        spent -= connections;
    }

    /** Makes the buckets give up a connection, if that is what it takes. Pair it with {@link #endAside}. */
    void wantAside() {
        asidesWanted++;
    }

    boolean admitAside() {
        boolean admitted = spent + asidesAdmitted < limit();
        asidesAdmitted += admitted ? 1 : 0;
        return admitted;
    }

    void endAside(boolean admitted) {
        asidesWanted--;
        asidesAdmitted -= admitted ? 1 : 0;
    }

    /** Sheds what is over the limit, from the top: idle connections now, and busy ones on return. */
    void enforce() {
        if (room() >= 0) {
            return;
        }
        List<Slot<C>> slots = buckets.slots();
        long excess = slots.stream().filter(Slot::hasLiveConnection).count() - allowance();
        for (int i = slots.size() - 1; i >= 0 && excess > 0; i--) {
            excess -= slots.get(i).retireIfIdle(CloseReason.SURPLUS) ? 1 : 0;
        }
        List<Slot<C>> staying = slots.stream()
                .filter(slot -> slot.hasLiveConnection() && !SlotWord.isLeaving(slot.word()))
                .toList();
        staying.stream().skip(allowance()).forEach(slot -> slot.retire(CloseReason.SURPLUS));
    }

    private int allowance() {
        return Math.max(0, limit() - Math.max(reserved, asidesWanted));
    }

    private int limit() {
        int limit = buckets.settings().count(Setting.CONNECTION_LIMIT);
        return limit == 0 ? Integer.MAX_VALUE : limit;
    }
}
