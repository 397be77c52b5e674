/**
 * Which buckets to promote, defragment and reclaim, as pure functions of plain values.
 */
package io.bucketpool.internal.policy;
