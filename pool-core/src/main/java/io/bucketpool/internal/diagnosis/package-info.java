/** What stands in a borrower's way, in the words of both the console and the history. The console bundles this package. */
package io.bucketpool.internal.diagnosis;
