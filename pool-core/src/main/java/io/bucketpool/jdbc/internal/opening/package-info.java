/** Opens and ends a driver's connections. A {@code Database} logs in, and gives a {@code DriverConnection}. */
package io.bucketpool.jdbc.internal.opening;
