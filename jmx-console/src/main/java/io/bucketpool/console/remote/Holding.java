package io.bucketpool.console.remote;

/** A borrowed connection, and where it is. */
public record Holding(Bucket bucket, Slot slot) {}
