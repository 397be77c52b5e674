/** What operators are shown of a pool. */
@NullMarked
package io.bucketpool.internal.report;

import org.jspecify.annotations.NullMarked;
