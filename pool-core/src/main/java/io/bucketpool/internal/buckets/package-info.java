/** The pool's lock, its buckets and slots, and the record of how they were used. */
@NullMarked
package io.bucketpool.internal.buckets;

import org.jspecify.annotations.NullMarked;
