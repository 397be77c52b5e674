/** Opens, watches and closes the connections in the buckets. */
package io.bucketpool.internal.connections;
