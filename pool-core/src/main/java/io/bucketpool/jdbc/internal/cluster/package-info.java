/** Asks a server what it is in its cluster, with what a user who has no grants may ask. */
package io.bucketpool.jdbc.internal.cluster;
