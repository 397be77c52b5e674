package io.bucketpool.jdbc.internal.physical;

import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement or result set, as the connection that must close it sees it. One class implements this, so its calls are inlined. */
public interface OpenResource {

    void closeTarget() throws SQLException;

    boolean isTargetClosed() throws SQLException;

    /** The driver's statement, or null if this is a result set. */
    default @Nullable Statement targetStatement() {
        return null;
    }

    /** Whether it was got from this handle. */
    boolean belongsTo(Object handle);

    // The links of OpenResources, guarded by it.

    @Nullable
    OpenResource newer();

    @Nullable
    OpenResource older();

    void link(@Nullable OpenResource newer, @Nullable OpenResource older);
}
