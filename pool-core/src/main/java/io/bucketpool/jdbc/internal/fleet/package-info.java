/** The database's side of a shared limit: its session locks, and ending the sessions of a dead host. */
package io.bucketpool.jdbc.internal.fleet;
