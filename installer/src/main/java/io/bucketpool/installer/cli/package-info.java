/**
 * Command lines: the scripts' own, and the servers', which the installer runs.
 */
@NullMarked
package io.bucketpool.installer.cli;

import org.jspecify.annotations.NullMarked;
