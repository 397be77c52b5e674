/** What operators are shown of a pool. */
package io.bucketpool.internal.report;
