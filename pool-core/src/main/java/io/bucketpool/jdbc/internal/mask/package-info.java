/** Makes SQL fit to be shown, with a question mark for each value. Start at {@code SqlMask}. */
@NullMarked
package io.bucketpool.jdbc.internal.mask;

import org.jspecify.annotations.NullMarked;
