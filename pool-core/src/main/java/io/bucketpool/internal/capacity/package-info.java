/** How many connections the pool may have, and why. Start at {@link io.bucketpool.internal.capacity.Capacity}. */
@NullMarked
package io.bucketpool.internal.capacity;

import org.jspecify.annotations.NullMarked;
