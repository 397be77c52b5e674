/**
 * A pooled connection, and what stands between it and the application.
 *
 * <p>The pool lends a {@code PhysicalConnection}. A {@code GuardedLease} is one such loan, and the gate that every call
 * passes. The application holds a {@code Handle}, and whatever it gets from that is a {@code ChildWrapper}. The types
 * named {@code *Delegate} are written at build time by {@code src/build/java/GenerateDelegates.java}.
 */
@NullMarked
package io.bucketpool.jdbc.internal.handle;

import org.jspecify.annotations.NullMarked;
