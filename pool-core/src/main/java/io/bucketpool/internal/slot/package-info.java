/**
 * A slot, the word that says who owns it, and the immutable layout in which borrowers find slots.
 */
@NullMarked
package io.bucketpool.internal.slot;

import org.jspecify.annotations.NullMarked;
