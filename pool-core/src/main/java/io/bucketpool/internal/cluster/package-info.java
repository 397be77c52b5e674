/** Puts the nodes of a cluster into service and out of it. A pool without {@code nodes} or {@code nodesFile} never comes here. */
package io.bucketpool.internal.cluster;
