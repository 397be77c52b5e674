/**
 * The benchmarks behind docs/figures.md. {@link io.bucketpool.bench.Benchmarks} lists the groups and runs them.
 *
 * <p>Most samples come from a JVM of their own, and the pools take turns, so that noise falls on all of them alike.
 */
package io.bucketpool.bench;
