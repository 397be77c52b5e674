/** What the installer writes and the adapter reads. It is not for users, and may change. */
package io.bucketpool.internal.install;
