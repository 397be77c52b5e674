/** What a pool remembers of its last week, its stored form, its story and the advice that follows from it. Start at {@link io.bucketpool.internal.history.PoolHistory}. The console bundles this package. */
package io.bucketpool.internal.history;
