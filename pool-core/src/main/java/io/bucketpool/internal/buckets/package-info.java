/** The pool's lock, its buckets and slots, and the record of how they were used. */
package io.bucketpool.internal.buckets;
