/** What the pool has to know of each database and its driver, beyond JDBC. */
@NullMarked
package io.bucketpool.jdbc.internal.dialect;

import org.jspecify.annotations.NullMarked;
