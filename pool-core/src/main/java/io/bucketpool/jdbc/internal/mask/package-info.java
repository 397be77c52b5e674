/** Makes SQL fit to be shown, with a question mark for each value. Start at {@code SqlMask}. */
package io.bucketpool.jdbc.internal.mask;
