/**
 * The pool's lock and all that runs under it: the round that opens, checks, closes and sweeps, and operators' actions.
 *
 * <p>Start at {@link io.bucketpool.internal.upkeep.Housekeeper}.
 */
@NullMarked
package io.bucketpool.internal.upkeep;

import org.jspecify.annotations.NullMarked;
