/** The way from a public {@code BucketPool} to what no user needs of it. */
@NullMarked
package io.bucketpool.internal.access;

import org.jspecify.annotations.NullMarked;
