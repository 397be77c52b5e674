package io.bucketpool.jdbc.internal.physical;

/** What frameworks switch before each transaction, and switch back after it. A value is JDBC's number, or 1 and 0. */
public enum Mode {
    AUTO_COMMIT,
    READ_ONLY,
    ISOLATION;

    public static int value(boolean on) {
        return on ? 1 : 0;
    }
}
