package io.bucketpool.jdbc.internal.sql;

/** Something that the text of a statement shows. */
public enum Trait {
    /** It is not known to leave the session as it was. Each of the next five comes with this one. */
    MAY_CHANGE_SESSION,
    /** It plainly sets something that outlasts the transaction. */
    SETS,
    /** It may make a name in a statement that the driver has cached mean something else. */
    OUTDATES_CACHE,
    /** It asks for a named lock that outlasts the transaction. */
    LOCKS,
    LOCKS_TABLES,
    /** Only the end of the session undoes it. */
    LASTS,

    UNLOCKS_TABLES,
    /** It plainly changes rows or the schema. */
    WRITES,
    /** It changes the schema, before which some databases commit. */
    DEFINES,
    BEGINS,
    COMMITS,
    ROLLS_BACK
}
