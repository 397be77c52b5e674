package io.bucketpool.interleavings;

import io.bucketpool.internal.spi.Locks;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A database's session locks, for a {@link Race}. Each call is one step, as a query is. */
final class RaceLocks {
    private final Map<Integer, Long> holders = new HashMap<>();
    private long sessions;

    /** Runs after each release. */
    Runnable audit = () -> {};

    Session begin() {
        return new Session(++sessions);
    }

    /** Of all sessions. */
    long permits() {
        return holders.keySet().stream()
                .filter(number -> number < 1_000_000 && number % 3 == 0)
                .count();
    }

    final class Session implements Locks {
        private final long id;

        private Session(long id) {
            this.id = id;
        }

        @Override
        public long session() {
            return id;
        }

        @Override
        public long[] holders(int count) {
            long[] found = new long[count];
            for (int number = 0; number < count; number++) {
                found[number] = holders.getOrDefault(number, 0L);
            }
            return found;
        }

        @Override
        public List<Integer> heldByOthers(List<Integer> numbers) {
            List<Integer> found = new ArrayList<>(numbers);
            found.removeIf(number -> holders.getOrDefault(number, id) == id);
            return found;
        }

        @Override
        public List<Integer> take(List<Integer> numbers) {
            List<Integer> taken = new ArrayList<>(numbers);
            taken.removeIf(holders::containsKey);
            taken.forEach(number -> holders.put(number, id));
            return taken;
        }

        @Override
        public void release(List<Integer> numbers) {
            numbers.forEach(number -> holders.remove(number, id));
            audit.run();
        }

        @Override
        public void supersede() {}

        @Override
        public void giveWay() {}

        void end() {
            release(List.copyOf(holders.keySet()));
        }
    }
}
