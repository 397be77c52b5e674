package io.bucketpool.internal.function;

/** A {@link java.util.function.Consumer} that may throw a checked exception. */
@FunctionalInterface
public interface Action<A, E extends Exception> {
    void on(A argument) throws E;
}
