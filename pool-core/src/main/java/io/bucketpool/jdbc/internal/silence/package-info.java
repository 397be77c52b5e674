/** Tells a slow call from one that will never be answered, by looking at its server from outside the connection. */
package io.bucketpool.jdbc.internal.silence;
