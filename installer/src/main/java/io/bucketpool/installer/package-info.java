/**
 * Turns pools' properties files into a server's own commands, and runs them.
 *
 * <p>A fixed script that read the file itself would pass over a mistyped name in silence, and would parse the quotes,
 * backslashes and dollars of a password as its own syntax. Here the pool's validation runs before the server is
 * touched.
 */
@NullMarked
package io.bucketpool.installer;

import org.jspecify.annotations.NullMarked;
