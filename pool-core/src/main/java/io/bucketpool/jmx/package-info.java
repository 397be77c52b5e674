/**
 * A pool's MXBeans: one for the pool, and one for each of its buckets.
 *
 * <p>Their names, attributes, operations and notifications are the API; {@code docs/reference/mbeans.md} lists
 * them. Only JDK classes reach a client, in values and in errors alike.
 */
@NullMarked
package io.bucketpool.jmx;

import org.jspecify.annotations.NullMarked;
