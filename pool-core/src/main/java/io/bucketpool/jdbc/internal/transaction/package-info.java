/** Learns from each database what became of a transaction, and whether a prepared branch could be recovered. */
package io.bucketpool.jdbc.internal.transaction;
