/** Opens, watches and closes the connections in the buckets. */
@NullMarked
package io.bucketpool.internal.connections;

import org.jspecify.annotations.NullMarked;
