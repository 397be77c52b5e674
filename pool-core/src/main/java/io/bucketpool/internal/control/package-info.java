/** The pool's own connection to a node, over which it asks what the node is and what a fleet grants. */
@NullMarked
package io.bucketpool.internal.control;

import org.jspecify.annotations.NullMarked;
