/** Keeps live changes over a restart. */
@NullMarked
package io.bucketpool.internal.tuning;

import org.jspecify.annotations.NullMarked;
