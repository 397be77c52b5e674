/** Tells the pieces of code that borrow from one another. A {@code CallSite} is a stack, and a {@code Caller} its record. */
package io.bucketpool.internal.callers;
