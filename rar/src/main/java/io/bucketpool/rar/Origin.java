package io.bucketpool.rar;

import io.bucketpool.jdbc.internal.JdbcPool;

/**
 * The session that prepared a branch and has since been lost.
 *
 * @param node the index of the pool's node that it was on
 * @param sessionId that node's id for it, or an empty string
 */
record Origin(JdbcPool pool, int node, String sessionId) {}
