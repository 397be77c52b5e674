package io.bucketpool.internal.history;

/**
 * Something that was done to a pool. What does not apply is empty.
 *
 * @param what a line for an operator, which includes the rest
 * @param user the management user, where the server knew one
 */
public record Change(long at, Kind kind, String what, String user, String setting, String oldValue, String newValue)
        implements Entry {

    /** The file stores these by name. */
    public enum Kind {
        STARTED,
        CLOSED,
        /** The process ended with the pool open, at some time after this. */
        LOST,
        SETTING,
        OPERATION,
        FAILOVER
    }

    public Change(long at, Kind kind, String what) {
        this(at, kind, what, "", "", "", "");
    }
}
