/**
 * JDBC on top of the generic pool. Like every package under one named {@code internal}, this is no API.
 *
 * <p>Start at {@link io.bucketpool.jdbc.internal.JdbcPool}. {@code JdbcLayersTest} lists the packages, lowest first.
 */
package io.bucketpool.jdbc.internal;
