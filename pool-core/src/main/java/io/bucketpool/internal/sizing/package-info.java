/** Adds buckets for those who wait, and reclaims those that the policies give up. */
@NullMarked
package io.bucketpool.internal.sizing;

import org.jspecify.annotations.NullMarked;
