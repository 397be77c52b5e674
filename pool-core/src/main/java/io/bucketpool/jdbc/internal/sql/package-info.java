/** Reads a statement's text, without a database, for what it does to its session and its transaction. */
package io.bucketpool.jdbc.internal.sql;
