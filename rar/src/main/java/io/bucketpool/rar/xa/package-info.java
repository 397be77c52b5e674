/**
 * Two-phase commit. A {@code Branch} is completed on its own connection. If that is lost, {@link
 * io.bucketpool.rar.xa.Recovery} completes the branch on another, on whichever node has it by then.
 */
@NullMarked
package io.bucketpool.rar.xa;

import org.jspecify.annotations.NullMarked;
