package io.bucketpool.jdbc.internal.sql;

/** Something that the text of a statement shows. */
public enum Trait {
    /** It is not known to leave the session as it was. Each of the next six comes with this one. */
    MAY_CHANGE_SESSION,
    /** It plainly sets something that outlasts the transaction. */
    SETS,
    /** It makes a temporary table, or another such object. */
    MAKES_TEMPORARY,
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
    /** It may leave something in its transaction that a rollback would undo. */
    WORKS,
    /** It only changes the schema, before which some databases commit. */
    DEFINES,
    /** It is not plainly one query or change, and so may leave a transaction open in spite of autocommit. */
    MAY_BEGIN,
    /** On a database that the pool does not know, it may turn autocommit off without the driver's knowledge. */
    MAY_SWITCH_AUTOCOMMIT,

    BEGINS,
    COMMITS,
    ROLLS_BACK,
    TURNS_AUTOCOMMIT_OFF,
    TURNS_AUTOCOMMIT_ON
}
