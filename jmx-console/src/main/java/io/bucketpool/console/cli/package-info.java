/** The command line. Its commands, options, exit codes and JSON are public; its classes are not API. */
@NullMarked
package io.bucketpool.console.cli;

import org.jspecify.annotations.NullMarked;
