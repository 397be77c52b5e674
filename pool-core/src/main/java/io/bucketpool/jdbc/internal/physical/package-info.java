/**
 * A connection in the pool, and what its borrower has done to it.
 *
 * <p>The pool lends a {@code PhysicalConnection}. Its {@code Baseline} is the state that each borrower finds, and its {@code
 * WorkRecorder} follows the present one, whose calls are counted at a {@code CallGate}. {@code Modes} holds back the switches
 * that no call has needed yet.
 */
package io.bucketpool.jdbc.internal.physical;
