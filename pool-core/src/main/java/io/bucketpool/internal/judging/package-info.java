/**
 * Judges what a cluster's nodes say of themselves: which is the true primary, which replicas are sound, and so which nodes
 * serve. Nothing here blocks or is safe for two threads. {@link io.bucketpool.internal.judging.Judge} is the way in.
 */
package io.bucketpool.internal.judging;
