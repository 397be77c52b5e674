package io.bucketpool.internal.function;

/** A {@link java.util.function.Function} that may throw a checked exception. */
@FunctionalInterface
public interface Call<A, R, E extends Exception> {
    R on(A argument) throws E;
}
