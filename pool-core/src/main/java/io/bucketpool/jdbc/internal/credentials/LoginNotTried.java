package io.bucketpool.jdbc.internal.credentials;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A login that failed before anything was sent, and so says nothing of the network. */
public final class LoginNotTried extends SQLException {
    private static final long serialVersionUID = 1L;

    LoginNotTried(@Nullable String reason, String state, @Nullable Throwable cause) {
        super(reason, state, cause instanceof SQLException refusal ? refusal.getErrorCode() : 0, cause);
    }
}
