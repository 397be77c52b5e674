/** How many connections the pool may have, and why. Start at {@link io.bucketpool.internal.capacity.Capacity}. */
package io.bucketpool.internal.capacity;
