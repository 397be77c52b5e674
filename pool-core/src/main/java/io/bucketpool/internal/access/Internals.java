package io.bucketpool.internal.access;

import io.bucketpool.BucketPool;
import io.bucketpool.internal.engine.Engine;
import io.bucketpool.internal.function.Fields;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Gives the MBeans, the JDBC layer and the adapter the engine behind a pool. */
public final class Internals {
    private static final VarHandle ENGINE = Fields.handle(lookupInPool(), "engine", Engine.class);

    private Internals() {}

    @SuppressWarnings("unchecked")
    public static <C> Engine<C> engine(BucketPool<C> pool) {
        return (Engine<C>) ENGINE.get(pool);
    }

    private static MethodHandles.Lookup lookupInPool() {
        try {
            return MethodHandles.privateLookupIn(BucketPool.class, MethodHandles.lookup());
        } catch (IllegalAccessException e) {
            throw new LinkageError("BucketPool is in another module", e);
        }
    }
}
