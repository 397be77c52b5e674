package io.bucketpool.jdbc.internal.sql;

import java.lang.ref.WeakReference;
import java.util.EnumSet;
import java.util.Set;

/** What one text of SQL shows. It refers to that text weakly, so a pool keeps no SQL that the application has dropped. */
public final class Reading extends WeakReference<String> {
    /** For a call that runs no text of the application's, such as {@code updateRow}. */
    public static final Reading NOTHING = new Reading("", EnumSet.noneOf(Trait.class));

    private final int traits;

    Reading(String sql, Set<Trait> traits) {
        super(sql);
        this.traits = traits.stream().mapToInt(Reading::bit).sum();
    }

    public boolean has(Trait trait) {
        return (traits & bit(trait)) != 0;
    }

    public boolean endsTransaction() {
        return has(Trait.COMMITS) || has(Trait.ROLLS_BACK);
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    private static int bit(Trait trait) {
        return 1 << trait.ordinal();
    }
}
