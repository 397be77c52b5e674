/**
 * A slot, the word that says who owns it, and the immutable layout in which borrowers find slots.
 */
package io.bucketpool.internal.slot;
