package io.bucketpool;

/** Why the pool closed a connection. */
public enum CloseReason {
    /** Its bucket was reclaimed. */
    RECLAIMED,
    /** It reached its lifetime. */
    EXPIRED,
    /** It failed in use, in a check or in a reset. */
    BROKEN,
    /** The pool was flushed, or the borrower asked for it to be replaced. */
    FLUSHED,
    /** It was taken from its borrower. */
    ABORTED,
    /** There was no room for it under {@code connectionLimit} or the maximum. */
    SURPLUS
}
