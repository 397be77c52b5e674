/**
 * Installs, removes and adopts in Payara, through {@code asadmin} or post-boot commands.
 */
@NullMarked
package io.bucketpool.installer.payara;

import org.jspecify.annotations.NullMarked;
