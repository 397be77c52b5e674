package io.bucketpool.internal.function;

/** A {@link Runnable} that may throw a checked exception. */
@FunctionalInterface
public interface Step<E extends Exception> {
    void run() throws E;
}
