/** Calls into the connector, which run on workers, and how many logins a node may be sent after a failure. */
package io.bucketpool.internal.calls;
