/**
 * Which buckets to promote, defragment and reclaim, as pure functions of plain values.
 */
@NullMarked
package io.bucketpool.internal.policy;

import org.jspecify.annotations.NullMarked;
