/** The settings that say where and how a pool connects. */
@NullMarked
package io.bucketpool.jdbc.internal.connect;

import org.jspecify.annotations.NullMarked;
