package io.bucketpool.rar;

/**
 * The session that prepared a branch and has since been lost.
 *
 * @param node the index of the node that it was on
 * @param sessionId that node's id for it, or an empty string
 */
record Origin(int node, String sessionId) {}
