/**
 * The values of a pool's settings, live and fixed, as the engine and JDBC read them. {@link io.bucketpool.Setting} is
 * the table of the settings themselves.
 */
package io.bucketpool.internal.settings;
