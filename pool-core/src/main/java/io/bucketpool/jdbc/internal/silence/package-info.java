/** Tells a slow call from one that will never be answered, by looking at its server from outside the connection. */
@NullMarked
package io.bucketpool.jdbc.internal.silence;

import org.jspecify.annotations.NullMarked;
