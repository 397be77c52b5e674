/** Functions that may throw a checked exception, which those of {@code java.util.function} may not. */
@NullMarked
package io.bucketpool.internal.function;

import org.jspecify.annotations.NullMarked;
