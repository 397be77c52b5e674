/** The plumbing of calls to a driver: small queries, its own methods, a time limit, and its errors. */
package io.bucketpool.jdbc.internal.calls;
