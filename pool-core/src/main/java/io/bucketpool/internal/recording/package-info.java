/** Writes a running pool's history. Start at {@link io.bucketpool.internal.recording.Recorder}. */
package io.bucketpool.internal.recording;
