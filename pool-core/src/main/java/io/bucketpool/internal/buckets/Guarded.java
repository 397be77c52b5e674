package io.bucketpool.internal.buckets;

/**
 * A part of the engine that works under the {@link PoolLock}. What needs the lock is marked {@code @GuardedBy(HELD)}, and
 * Error Prone lets only marked methods touch that.
 *
 * <p>Error Prone cannot follow one lock through several objects, nor find a name in another package unless it is inherited.
 * So this constant stands for the lock. The check is suppressed only in the few methods that take the real lock, and in
 * marked methods with lambdas, which it cannot follow.
 */
@SuppressWarnings("InterfaceWithOnlyStatics")
public interface Guarded {
    String HELD = "HELD";
}
