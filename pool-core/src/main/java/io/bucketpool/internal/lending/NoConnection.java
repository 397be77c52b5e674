package io.bucketpool.internal.lending;

import org.jspecify.annotations.Nullable;

/** Why a borrow failed. The facade turns it into the public exception, which has the stack trace. */
public final class NoConnection extends Exception {
    private static final long serialVersionUID = 1L;

    private final boolean timeout;

    private NoConnection(String message, @Nullable Throwable cause, boolean timeout) {
        super(message, cause, false, false);
        this.timeout = timeout;
    }

    static NoConnection timeout(String message, @Nullable Throwable cause) {
        return new NoConnection(message, cause, true);
    }

    public static NoConnection closed(String poolName) {
        return new NoConnection("Pool " + poolName + " is closed", null, false);
    }

    public boolean isTimeout() {
        return timeout;
    }
}
