/** What the rest of the engine asks about the servers behind a pool, and the answers for a pool that has just one. */
package io.bucketpool.internal.nodes;
