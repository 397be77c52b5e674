package io.bucketpool.internal.spi;

/** Whether a node answers the pool's own connection to it. */
public enum Health {
    /** Its first login is still under way. */
    UNHEARD,
    WELL,
    SILENT,
    DOWN,
    DRAINED
}
