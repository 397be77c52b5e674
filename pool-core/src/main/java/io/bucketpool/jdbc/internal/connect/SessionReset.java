package io.bucketpool.jdbc.internal.connect;

/** The values of the setting {@code sessionReset}: which sessions are made as new on return. */
public enum SessionReset {
    /** Those that the borrower may have changed. */
    AUTO,
    /** Every one that was used. */
    ALWAYS,
    NEVER
}
