/** What the pool has to know of each database and its driver, beyond JDBC. */
package io.bucketpool.jdbc.internal.dialect;
