package io.bucketpool.internal.admission;

/**
 * What admission can tell a borrower that got no connection. Each is a clause, or empty.
 *
 * @param heldBack why it had to leave connections that were free
 * @param burden the caller that burdens the pool most
 */
public record Shortage(String heldBack, String burden) {}
