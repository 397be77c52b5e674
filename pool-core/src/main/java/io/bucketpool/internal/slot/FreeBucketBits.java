package io.bucketpool.internal.slot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * A bit for each position of a layout, set if that bucket may have a free slot, so that borrowers skip the full ones.
 *
 * <p>Whoever frees a slot marks its bucket afterwards. Whoever clears a mark looks at the bucket afterwards, and marks
 * it again if it had a free slot. So a free slot can be hidden only for that moment. Marks that are set are only read,
 * which leaves this in every core's cache.
 */
public final class FreeBucketBits {
    private static final VarHandle WORD = MethodHandles.arrayElementVarHandle(long[].class);

    // A long is shifted by the low six bits of the distance, which are a position's place in its word.
    private static final int WORD_SHIFT = 6;

    private final long[] words;

    /** With every bucket marked, and at least one position past them. */
    FreeBucketBits(int buckets) {
        words = new long[(buckets >> WORD_SHIFT) + 1];
        Arrays.fill(words, -1L);
    }

    /** The first marked position that is no lower than this. If no bucket has it, there is none. */
    public int next(int from) {
        int index = from >> WORD_SHIFT;
        long marks = read(index) & (-1L << from);
        while (marks == 0) {
            marks = read(++index);
        }
        return (index << WORD_SHIFT) + Long.numberOfTrailingZeros(marks);
    }

    public boolean isMarked(int position) {
        return (read(position >> WORD_SHIFT) & (1L << position)) != 0;
    }

    public void mark(int position) {
        if (!isMarked(position)) {
            WORD.getAndBitwiseOr(words, position >> WORD_SHIFT, 1L << position);
        }
    }

    public void clear(int position) {
        WORD.getAndBitwiseAnd(words, position >> WORD_SHIFT, ~(1L << position));
    }

    private long read(int index) {
        return (long) WORD.getVolatile(words, index);
    }
}
