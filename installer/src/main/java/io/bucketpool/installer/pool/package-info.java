/**
 * A pool as the installer knows it in any server: its settings as they are written, and how to try them out.
 */
@NullMarked
package io.bucketpool.installer.pool;

import org.jspecify.annotations.NullMarked;
