/**
 * Puts a pool together, runs its rounds, and does what operators ask. Start at {@link
 * io.bucketpool.internal.engine.Housekeeper}.
 */
package io.bucketpool.internal.engine;
