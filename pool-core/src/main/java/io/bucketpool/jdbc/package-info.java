/** The pool as a {@link javax.sql.DataSource}, for use without an application server. */
@NullMarked
package io.bucketpool.jdbc;

import org.jspecify.annotations.NullMarked;
