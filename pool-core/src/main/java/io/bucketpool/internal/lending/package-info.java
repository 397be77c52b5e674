/**
 * Borrow and return, with the queue of waiters and the checks on the way. Nothing here takes the pool's lock.
 */
package io.bucketpool.internal.lending;
