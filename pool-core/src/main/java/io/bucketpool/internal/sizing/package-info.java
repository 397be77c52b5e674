/** Adds buckets for those who wait, and reclaims those that the policies give up. */
package io.bucketpool.internal.sizing;
