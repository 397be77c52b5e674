/**
 * The MBeans of a pool, its buckets and its nodes. They turn snapshots into attributes and events into notifications, and hand
 * operations to the engine. {@link io.bucketpool.jmx.internal.Registration} is the way in.
 */
package io.bucketpool.jmx.internal;
