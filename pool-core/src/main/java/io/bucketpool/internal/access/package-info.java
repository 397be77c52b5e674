/** The way from a public {@code BucketPool} to what no user needs of it. */
package io.bucketpool.internal.access;
