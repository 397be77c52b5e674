/** A {@code sharedLimit}, as one more limit on the pool's capacity. */
package io.bucketpool.internal.fleet;
