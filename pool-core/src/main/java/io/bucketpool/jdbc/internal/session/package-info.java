/**
 * Gives each borrower a session as new. {@code SessionSql} tells which statements may change a session, and a {@code
 * SessionWipe} for each database undoes them.
 */
@NullMarked
package io.bucketpool.jdbc.internal.session;

import org.jspecify.annotations.NullMarked;
