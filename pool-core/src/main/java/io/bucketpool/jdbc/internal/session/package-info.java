/**
 * Gives each borrower a session as new. A {@code Session} learns from each statement whether it may have been changed, and
 * a {@code Reset} for its database undoes that on return.
 */
package io.bucketpool.jdbc.internal.session;
