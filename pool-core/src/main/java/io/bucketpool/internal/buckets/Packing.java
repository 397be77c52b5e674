package io.bucketpool.internal.buckets;

import io.bucketpool.internal.slot.SlotWord;
import java.util.Comparator;
import java.util.List;

/** The order in which slots go into buckets of a new size. */
final class Packing {
    private Packing() {}

    /** Busy connections first, then idle ones, then those on their way in or out. Empty slots are dropped. */
    static <C> List<BucketSlot<C>> order(List<BucketSlot<C>> slots) {
        // Each word is read once, since borrowers go on changing them during the sort.
        record Ranked<S>(S slot, int rank) {}
        return slots.stream()
                .filter(slot -> slot.state() != SlotWord.EMPTY)
                .map(slot -> new Ranked<>(slot, rank(slot.word())))
                .sorted(Comparator.comparingInt(Ranked::rank))
                .map(Ranked::slot)
                .toList();
    }

    private static int rank(long word) {
        return switch (SlotWord.state(word)) {
            case SlotWord.LENT, SlotWord.RESETTING -> 0;
            case SlotWord.IDLE, SlotWord.CHECKING -> 1;
            case SlotWord.CONNECTING -> 2;
            default -> 3;
        };
    }
}
