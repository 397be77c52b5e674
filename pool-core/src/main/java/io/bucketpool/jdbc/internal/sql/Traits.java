package io.bucketpool.jdbc.internal.sql;

import static io.bucketpool.jdbc.internal.sql.Trait.BEGINS;
import static io.bucketpool.jdbc.internal.sql.Trait.COMMITS;
import static io.bucketpool.jdbc.internal.sql.Trait.DEFINES;
import static io.bucketpool.jdbc.internal.sql.Trait.ROLLS_BACK;
import static io.bucketpool.jdbc.internal.sql.Trait.TURNS_AUTOCOMMIT_OFF;
import static io.bucketpool.jdbc.internal.sql.Trait.TURNS_AUTOCOMMIT_ON;
import static io.bucketpool.jdbc.internal.sql.Trait.WORKS;

import java.util.Collection;
import java.util.List;

/** The {@linkplain Trait traits} of some SQL, as bits. */
public record Traits(int bits) {
    /** For a call that runs no text of the application's, such as {@code updateRow}. */
    public static final Traits ROW_CHANGE = of(List.of(WORKS));

    public static final Traits NOTHING = new Traits(0);

    private static final int ENDS = bit(COMMITS) | bit(ROLLS_BACK);
    private static final int SWITCHES = bit(TURNS_AUTOCOMMIT_OFF) | bit(TURNS_AUTOCOMMIT_ON);

    static Traits of(Collection<Trait> traits) {
        int bits = 0;
        for (Trait trait : traits) {
            bits |= bit(trait);
        }
        return new Traits(bits);
    }

    Traits with(Trait trait) {
        return new Traits(bits | bit(trait));
    }

    public boolean has(Trait trait) {
        return has(bits, trait);
    }

    /** For whoever keeps only the {@link #bits}. */
    public static boolean has(int bits, Trait trait) {
        return (bits & bit(trait)) != 0;
    }

    public boolean endsTransaction() {
        return (bits & ENDS) != 0;
    }

    /**
     * This SQL followed by more, in one text or one batch. The first end decides the transaction that was open, and only what
     * follows the last end is left in one.
     */
    public Traits then(Traits next) {
        int overtaken =
                (next.endsTransaction() ? bit(BEGINS) | bit(WORKS) : 0) | ((next.bits & SWITCHES) != 0 ? SWITCHES : 0);
        int joined = (bits & ~overtaken) | (next.bits & ~(endsTransaction() ? ENDS : 0));
        return new Traits(has(DEFINES) && next.has(DEFINES) ? joined : joined & ~bit(DEFINES));
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave the process.
    private static int bit(Trait trait) {
        return 1 << trait.ordinal();
    }
}
