/**
 * JDBC on top of the generic pool. <b>This is no API:</b> what is public here is so for the resource
 * adapter alone, and may change in any release.
 *
 * <p>A {@link io.bucketpool.jdbc.internal.JdbcPool} lends {@link
 * io.bucketpool.jdbc.internal.PhysicalConnection}s. A {@link io.bucketpool.jdbc.internal.GuardedLease} is
 * one such lease, and the gate that every call passes. The application holds a {@link
 * io.bucketpool.jdbc.internal.Handle}, and whatever it gets from that is wrapped too. The
 * types named {@code *Delegate} are written at build time by {@code src/build/java/GenerateDelegates.java}.
 */
@NullMarked
package io.bucketpool.jdbc.internal;

import org.jspecify.annotations.NullMarked;
