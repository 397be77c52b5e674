package io.bucketpool;

import org.jspecify.annotations.Nullable;

/** No connection could be lent. If connects are failing, the cause is the last such failure. */
public final class BorrowException extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean timeout;

    /** The pool makes these. A test double may too. */
    @SuppressWarnings("exports") // Users need not have the null annotations.
    public BorrowException(String message, @Nullable Throwable cause, boolean timeout) {
        super(message, cause);
        this.timeout = timeout;
    }

    /** True if time ran out or the borrow was refused early, so that a later try may work; false if the pool is closed. */
    public boolean isTimeout() {
        return timeout;
    }
}
