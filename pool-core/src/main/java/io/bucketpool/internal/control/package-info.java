/** The pool's own connection to a node, over which it asks what the node is and what a fleet grants. */
package io.bucketpool.internal.control;
