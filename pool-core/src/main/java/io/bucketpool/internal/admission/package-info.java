/**
 * Decides who may borrow next when connections run short: callers are kept apart, limits are kept, and nested borrows go
 * first. Start at {@code Admission}, whose monitor guards everything here. The rules are in {@code Precedence}.
 */
package io.bucketpool.internal.admission;
