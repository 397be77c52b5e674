/** The settings that say where and how a pool connects. */
package io.bucketpool.jdbc.internal.connect;
