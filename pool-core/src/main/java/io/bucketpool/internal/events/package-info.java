/**
 * A pool's events, on their way to the log and to listeners.
 */
package io.bucketpool.internal.events;
