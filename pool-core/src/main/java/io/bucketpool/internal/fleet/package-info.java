/** A {@code sharedLimit}, as one more limit on the pool's capacity. */
@NullMarked
package io.bucketpool.internal.fleet;

import org.jspecify.annotations.NullMarked;
