/** Opens and ends a driver's connections. A {@code Database} logs in, and gives a {@code DriverConnection}. */
@NullMarked
package io.bucketpool.jdbc.internal.opening;

import org.jspecify.annotations.NullMarked;
