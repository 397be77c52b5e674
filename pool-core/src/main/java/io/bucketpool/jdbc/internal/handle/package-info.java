/**
 * What stands between a {@code PhysicalConnection} and the application.
 *
 * <p>A {@code GuardedLease} is one loan, which every call passes. The application holds a {@code Handle}, and whatever it gets
 * from that is a {@code ChildWrapper}. The types named {@code *Delegate} are written at build time by {@code
 * src/build/java/GenerateDelegates.java}, and each {@code *Handle} adds to one of them.
 */
package io.bucketpool.jdbc.internal.handle;
