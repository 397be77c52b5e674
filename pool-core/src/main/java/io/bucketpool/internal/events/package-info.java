/**
 * A pool's events, on their way to the log and to listeners.
 */
@NullMarked
package io.bucketpool.internal.events;

import org.jspecify.annotations.NullMarked;
