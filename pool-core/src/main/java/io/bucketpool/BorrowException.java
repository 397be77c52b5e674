package io.bucketpool;

import org.jspecify.annotations.Nullable;

/** No connection could be lent. If connects are failing, the cause is the last such failure. */
public final class BorrowException extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean timeout;

    private BorrowException(String message, @Nullable Throwable cause, boolean timeout) {
        super(message, cause);
        this.timeout = timeout;
    }

    static BorrowException timeout(String message, @Nullable Throwable cause) {
        return new BorrowException(message, cause, true);
    }

    static BorrowException closed(String poolName) {
        return new BorrowException("Pool " + poolName + " is closed", null, false);
    }

    /** True if time ran out, so that a later try may work; false if the pool is closed. */
    public boolean isTimeout() {
        return timeout;
    }
}
