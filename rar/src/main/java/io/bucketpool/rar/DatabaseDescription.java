package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.opening.DatabaseIdentity;
import jakarta.resource.spi.ManagedConnectionMetaData;

/** A pool's database, as the server asks about it. */
record DatabaseDescription(DatabaseIdentity database) implements ManagedConnectionMetaData {
    @Override
    public String getEISProductName() {
        return database.product();
    }

    @Override
    public String getEISProductVersion() {
        return database.version();
    }

    /** Zero stands for a limit that is not known. */
    @Override
    public int getMaxConnections() {
        return 0;
    }

    @Override
    public String getUserName() {
        return database.user();
    }
}
