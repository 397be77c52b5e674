/**
 * From settings to an open connection: the driver, its class loader, the credentials and their secrecy.
 */
@NullMarked
package io.bucketpool.jdbc.internal.connect;

import org.jspecify.annotations.NullMarked;
