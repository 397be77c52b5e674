package io.bucketpool.jmx;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.text.SafeText;
import io.bucketpool.jmx.internal.Registration;

/** The MBeans of a pool of something other than JDBC connections. A data source publishes its own. */
public final class PoolMBeans implements AutoCloseable {
    private final Registration registration;

    private PoolMBeans(Registration registration) {
        this.registration = registration;
    }

    /**
     * Keeps the pool's MBean, and one for each of its buckets, on the platform MBean server until closed.
     *
     * @throws IllegalStateException if another pool has the same name
     */
    public static PoolMBeans register(BucketPool<?> pool) {
        return new PoolMBeans(Registration.register(pool, (user, password) -> {
            throw new IllegalStateException("Pool " + SafeText.value(pool.name()) + " has no credentials to rotate");
        }));
    }

    /** Unregisters the MBeans that this object registered. The pool runs on. */
    @Override
    public void close() {
        registration.close();
    }
}
