/**
 * The clock, the timer and the workers that all pools share, behind an interface that tests replace.
 */
package io.bucketpool.internal.time;
