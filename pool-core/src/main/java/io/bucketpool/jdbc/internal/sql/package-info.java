/** Reads a statement's text, without a database, for what it does to its session and its transaction. */
@NullMarked
package io.bucketpool.jdbc.internal.sql;

import org.jspecify.annotations.NullMarked;
