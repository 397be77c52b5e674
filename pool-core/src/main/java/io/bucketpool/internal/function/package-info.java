/** Functions that may throw a checked exception, which those of {@code java.util.function} may not. */
package io.bucketpool.internal.function;
