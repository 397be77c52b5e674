package io.bucketpool.jdbc.internal.sql;

import java.lang.ref.WeakReference;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what each text of one pool's SQL shows, so that a statement is read once however often it runs. Threads share
 * it without a lock: one that misses another's entry only reads the text again.
 */
public final class TraitCache {
    private static final int SLOTS = 4_096;

    private final Syntax syntax;

    /** A text may be in either of two neighbouring slots, so two busy ones with like hashes do not displace each other. */
    private final @Nullable Known[] known = new Known[SLOTS];

    /** It refers to its text weakly, so a pool keeps no SQL that the application has dropped. */
    private static final class Known extends WeakReference<String> {
        final Traits traits;

        Known(String sql, Traits traits) {
            super(sql);
            this.traits = traits;
        }
    }

    public TraitCache(Syntax syntax) {
        this.syntax = syntax;
    }

    public Traits of(String sql) {
        int hash = sql.hashCode();
        int slot = (hash ^ (hash >>> 16)) & (SLOTS - 1);
        Known first = known[slot];
        if (first != null && sql.equals(first.get())) {
            return first.traits;
        }
        Known second = known[slot ^ 1];
        if (second != null && sql.equals(second.get())) {
            return second.traits;
        }
        Traits fresh = TextReader.read(sql, syntax);
        if (first != null && !first.refersTo(null)) {
            known[slot ^ 1] = first;
        }
        known[slot] = new Known(sql, fresh);
        return fresh;
    }
}
