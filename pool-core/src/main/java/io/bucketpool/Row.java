package io.bucketpool;

import java.util.concurrent.atomic.AtomicInteger;

/** One active bucket, as a {@link Layout} shows it to borrowers. The array is never written. */
final class Row<C> {
    final Slot<C>[] slots;
    final AtomicInteger cursor;
    final int position;
    final Vacancies vacancies;

    @SuppressWarnings("unchecked")
    Row(Bucket<C> bucket, int position, Vacancies vacancies) {
        this.slots = (Slot<C>[]) bucket.slots.toArray(new Slot<?>[0]);
        this.cursor = bucket.cursor;
        this.position = position;
        this.vacancies = vacancies;
    }
}
