/**
 * Puts a pool together, runs its rounds, and does what operators ask. Start at {@link
 * io.bucketpool.internal.engine.Housekeeper}.
 */
@NullMarked
package io.bucketpool.internal.engine;

import org.jspecify.annotations.NullMarked;
