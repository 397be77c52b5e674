/**
 * One connection limit for many pools, kept in a database's session locks. {@link io.bucketpool.internal.permits.Member}
 * describes the scheme. Nothing here knows of buckets, or takes the pool's lock.
 */
package io.bucketpool.internal.permits;
