/** What the installer writes and the adapter reads. It is not for users, and may change. */
@NullMarked
package io.bucketpool.internal.install;

import org.jspecify.annotations.NullMarked;
