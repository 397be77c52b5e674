/**
 * The clock, the timer and the workers that all pools share, behind an interface that tests replace.
 */
@NullMarked
package io.bucketpool.internal.time;

import org.jspecify.annotations.NullMarked;
